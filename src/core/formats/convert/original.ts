// A converted contract carries the edits that turn its conversion back into the original.

import type { Contract } from '../../model/contract.js';
import { isMapping, type Mapping, spellingOf, valueAt } from '../../model/document.js';
import { unlessEmpty } from '../odcs/write-constraint.js';
import { OWN_EXTENSION } from '../own-names.js';
import type { Edit } from './edits.js';

type FormatName = Contract['format']['name'];

const PROPERTY = 'fluidOriginal';
const DESCRIPTION = 'What it takes to convert this contract back to the FLUID that it came from. It promises nothing.';

function readEdits(list: unknown): Edit[] {
  return (Array.isArray(list) ? list : []).flatMap((edit) => {
    const path = valueAt(edit, ['path']);
    const steps = Array.isArray(path) ? path.map((step) => spellingOf(step) ?? '') : [];
    const index = spellingOf(valueAt(edit, ['index']));
    const [was, value] = [valueAt(edit, ['was']), valueAt(edit, ['value'])];
    return steps.length > 0
      ? [{ path: steps, was, value, index: index === undefined ? undefined : Number(index) }]
      : [];
  });
}

const mappingAt = (document: unknown, ...keys: readonly string[]): Mapping => {
  const found = valueAt(document, keys);
  return isMapping(found) ? found : {};
};

const propertiesOf = ({ customProperties }: Mapping): unknown[] =>
  Array.isArray(customProperties) ? customProperties : [];

/** The document without the edits that it carries, and those edits. */
export function splitOriginal(written: unknown, format: FormatName): { document: Mapping; edits: Edit[] } {
  const document = mappingAt(written);
  if (format === 'odcs') {
    const carried = propertiesOf(document).find((each) => valueAt(each, ['property']) === PROPERTY);
    if (carried === undefined) return { document, edits: [] };
    const customProperties = unlessEmpty(propertiesOf(document).filter((each) => each !== carried));
    return { document: { ...document, customProperties }, edits: readEdits(valueAt(carried, ['value'])) };
  }
  const { original, ...rules } = mappingAt(document, 'extensions', OWN_EXTENSION);
  if (original === undefined) return { document, edits: [] };
  const extensions = unlessEmpty({ ...mappingAt(document, 'extensions'), [OWN_EXTENSION]: unlessEmpty(rules) });
  return { document: { ...document, extensions }, edits: readEdits(original) };
}

export function withOriginal(document: Mapping, format: FormatName, edits: readonly Edit[]): Mapping {
  if (edits.length === 0) return document;
  if (format === 'odcs')
    return {
      ...document,
      customProperties: [...propertiesOf(document), { property: PROPERTY, description: DESCRIPTION, value: edits }],
    };
  const extensions = {
    ...mappingAt(document, 'extensions'),
    [OWN_EXTENSION]: { ...mappingAt(document, 'extensions', OWN_EXTENSION), original: edits },
  };
  // Before 0.7.3, FLUID has no extensions.
  return { ...document, fluidVersion: [String(document.fluidVersion), '0.7.3'].sort().at(-1), extensions };
}
