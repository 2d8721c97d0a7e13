// What a secret looks like when it is written out.

const SECRET_WORDS =
  'pass(?:word|wd|phrase)|pwd|secret|secret_?ref|token|(?:api|access|account|private|secret|signing|encryption)[_.-]?key|authorization';
const SECRET_KEY = new RegExp(`(?:${SECRET_WORDS})$`, 'i');
/** Tokens that turn pages are none. */
const HARMLESS_KEY = /(page|next|cursor|continuation)[_.-]?token$/i;

const VARIABLE = /\$\{(?![^{}]*:-[^}])[^{}]*\}|\{\{[^{}]*\}\}|^\$[A-Z_]+$/g;
/** References, paths of key files, placeholders and answers to yes or no. */
const NO_SECRET =
  /^(?:[a-z][a-z0-9_+.-]*:\/\/.*|arn:.*|projects\/.*|\.{0,2}\/.*\.\w+|<.*>|[*x]*|true|false|yes|no|none|(?:bearer|basic|token)?[\s:]*)$/i;

const IN_URI = /(?<=:\/\/[^\s:/@]{0,200}:)(?:\$\{[^{}]*\}|[^\s/]){1,500}(?=@)/g;
const IN_SETTINGS = new RegExp(
  `(?<=[?&;\\s'"][\\w-]{0,30}(?:${SECRET_WORDS}|sig|signature)=)(?:\\{\\{[^{}]*\\}\\}|[^\\s&;'"])+`,
  'gi',
);
const IS_CONNECTION = /:\/\/|jdbc:|(?:host|server|dbname|accountname)=/i;
const WELL_KNOWN =
  /\b(?:AKIA[0-9A-Z]{16}|gh[pousr]_\w{36}|xox[abp]-[\w-]{20}|sk_live_\w{16})[\w-]*|(?<=hooks\.slack\.com\/services\/T\w{8,12}\/B\w{8,12}\/)\w{24}|-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----/g;
const AFTER_KEY = new RegExp(`(?<=(?:${SECRET_WORDS})["']?:\\s{1,20})\\S.*`, 'gi');

export function isSecretKey(key: string): boolean {
  return SECRET_KEY.test(key) && !HARMLESS_KEY.test(key);
}

/** Whether what stands in a secret's place is the secret itself. */
export function isSecretValue(value: string): boolean {
  return holdsSecret(value) || !NO_SECRET.test(value.replace(VARIABLE, '').trim());
}

/** Whether a text has a secret inside it, as a URI or a connection string may. */
export function holdsSecret(text: string): boolean {
  if (text.length < 10) return false;
  const places = IS_CONNECTION.test(text) ? [IN_URI, IN_SETTINGS].flatMap((place) => text.match(place) ?? []) : [];
  const isWrittenOut = (found: string): boolean => !NO_SECRET.test(found.replace(VARIABLE, ''));
  return places.some(isWrittenOut) || text.match(WELL_KNOWN)?.some((found) => !/^x+$/i.test(found)) === true;
}

/** A text with stars in place of all that may be a secret. It keeps its length. */
export function withoutSecrets(text: string): string {
  const hide = (found: string): string => (isSecretValue(found) ? '*'.repeat(found.length) : found);
  return [IN_URI, IN_SETTINGS, WELL_KNOWN, AFTER_KEY].reduce((each, place) => each.replace(place, hide), text);
}
