// Custom properties of ODCS that are meant as policy, and stand where none is read. Serving would pass over them.
import { formatPointer } from '../../diagnostics/position.js';
import type { Entry } from '../entry.js';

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
