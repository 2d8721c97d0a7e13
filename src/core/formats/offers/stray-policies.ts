// Keys of ODCS and LakeLogic that are meant as policy, and stand where none is read. Serving would pass over them.

import { formatPointer } from '../../diagnostics/position.js';
import type { AccessTerms } from '../../model/offer.js';
import type { Entry } from '../entry.js';
import { OWN_NAMESPACE } from '../own-names.js';

/** `mcp`, `policy` and the parts of a policy, in any case and with any separator. */
const OURS = /^(mcp|polic(y|ies)|agentpolicy|authz|privacy|masking|rowlevelpolicy|rowfilters|columnrestrictions)$/;

const nameOf = (property: Entry): string => property.get('property').text() ?? '';

function policiesOn(element: Entry): Entry[] {
  return element
    .get('customProperties')
    .items()
    .filter((each) => OURS.test(nameOf(each).replace(/[\W_]/g, '').toLowerCase()))
    .filter((each) => each.get('value').isMapping || each.get('value').isList);
}

function propertiesUnder(element: Entry): Entry[] {
  const children = [
    ...element.get('properties').items(),
    ...(element.get('items').exists ? [element.get('items')] : []),
  ];
  return children.flatMap((each) => [each, ...propertiesUnder(each)]);
}

export function reportStrayPolicies(root: Entry, object: Entry): void {
  const own = object.get('customProperties').items();
  const read = ['mcp', 'policy'].map((name) => own.find((each) => nameOf(each) === name)?.value);
  for (const stray of [root, object, ...propertiesUnder(object)].flatMap(policiesOn)) {
    if (read.includes(stray.value)) continue;
    const advice = 'State it in the one custom property "policy" or "mcp" of each served object';
    stray.report('invalid-value', `${formatPointer(stray.at)} ("${nameOf(stray)}") is not enforced there. ${advice}.`);
  }
}

/** A LakeLogic field's own guards name groups and vaults that the gateway does not know, so our policy must guard it too. */
export function reportUnguardedFields(
  root: Entry,
  { masks, restrictions }: Pick<AccessTerms, 'masks' | 'restrictions'>,
): void {
  const guarded = [...masks.keys(), ...restrictions.flatMap(({ columns }) => columns)].map(({ name }) => name);
  const guards = root
    .dig('model', 'fields')
    .items()
    .filter((field) => !guarded.includes(field.get('name').text() ?? ''))
    .flatMap((field) => ['masking', 'security_groups'].map((key) => field.get(key)))
    .filter((guard) => guard.texts().some(Boolean));
  const extensions = root.get('extensions');
  const strays = extensions
    .keys()
    .filter((key) => OURS.test(key.toLowerCase().replace(/^(x|fluid\w*)[._-](contracts[._-])?/, '')));
  for (const entry of [...guards, ...strays.map((key) => extensions.get(key))])
    entry.report(
      'invalid-value',
      `${entry.label} is not enforced there. State it in extensions.${OWN_NAMESPACE}.policy.`,
    );
}
