// Whether a column is likely to hold personal data, and why.
import type { Typed } from './choose-type.js';
import { prevailing } from './personal-values.js';
import { endingIn } from './scope.js';

const PEOPLE =
  '(?:customer|client|user|member|employee|patient|student|contact|author|owner|manager|driver|passenger|guest|recipient|sender|buyer|applicant|subscriber|(?:card)?holder|person|rider|teacher|doctor|lead)s?|people|staff';
const NUMBER = '(?: ?(?:number|num|no|nr))?';

/** What only a person has, and what shows that the columns beside it are about one. */
const CONTACTS: readonly (readonly [what: string, name: RegExp])[] = [
  ['an email address', endingIn('e ?mails?(?: ?addr(?:ess(?:es)?)?)?', 'mail')],
  ['a phone number', endingIn(`(?:(?:tele|cell|mobile)?phones?|mobile|tel|telefon|fax|msisdn)${NUMBER}`)],
  ['a birth date', endingIn('dob|born(?: on| at)?|birth ?(?:date|day|year)|(?:date|year) ?of ?birth|geburtsdatum')],
];

const NAMED: typeof CONTACTS = [
  ...CONTACTS,
  [
    "a person's name",
    endingIn(
      `(?:first|last|middle|given|family|maiden|sur|fore|nick|f|l|billing|shipping|${PEOPLE}) ?names?`,
      `(?:^|(?:${PEOPLE}) )(?:full|display|legal) ?name|vorname|nachname|prenom|apellidos?`,
    ),
  ],
  ['an IP address', endingIn('ip(?: ?v [46])?(?: ?addr(?:ess)?)?|remote addr')],
  [
    'part of an address',
    endingIn(
      '(?<!(?:mac|web|contract|server|memory|url) )addr(?:ess(?:es)?)?(?: ?line)?',
      'street(?: name)?|house number|zip(?: ?code)?|post(?:al)? ?code|adresse|stra(?:ss|ß)e|plz',
    ),
  ],
  [
    'a card or account number',
    endingIn(`iban|credit ?card${NUMBER}|(?:card|cc|bank account) ?(?:number|num|no)|cvv|cvc`),
  ],
  [
    'an official number',
    endingIn(`(?:ssn|social security|passport|national (?:id|insurance)|tax id|drivers? licen[cs]e)${NUMBER}`),
  ],
  ['a secret', endingIn('pass(?:word|wd)(?: hash)?|secret|api ?key|(?:access|auth|refresh|session) token')],
];

const BARE_NAME = /^(?:name|first|last)$/;
const OF_PEOPLE = endingIn(PEOPLE);
const OF_THINGS = endingIn(
  '(?:product|item|store|shop|supplier|vendor|brand|office|department|team|venue)s?|compan(?:y|ies)',
);

/** The reason, which names no value; undefined for a column that does not look personal. */
export function whyPersonal(column: Typed, siblings: readonly Typed[], owner: string): string | undefined {
  const { words, type } = column;
  if (type.kind === 'boolean') return undefined;
  const [named] = NAMED.find(([, name]) => name.test(words)) ?? [];
  if (named) return `its name suggests ${named}`;
  // What a nested value holds is judged member by member.
  const found = ['object', 'array', 'map'].includes(type.kind) ? undefined : prevailing(column);
  // `1.2.3.4` may be a version, and a brand may bear its founder's name.
  const isThing = /(^| )version$/.test(words) || OF_THINGS.test(words.replace(/ name$/, ''));
  if (found && (found.needs === 0 || !isThing))
    return `${found.count} of ${column.present} values look like ${found.what}`;
  if (!BARE_NAME.test(words) || !['string', 'object', 'any'].includes(type.kind) || OF_THINGS.test(owner))
    return undefined;
  const isContact = (other: Typed): boolean => CONTACTS.some(([, name]) => name.test(other.words));
  return OF_PEOPLE.test(owner) || siblings.some(isContact)
    ? 'it is a name, in rows that seem to be about people'
    : undefined;
}
