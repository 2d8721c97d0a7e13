import { FluidError } from '../../core/diagnostics/errors.js';
import { convert, readWritten } from '../../core/formats/convert/convert.js';
import { editsBetween } from '../../core/formats/convert/edits.js';
import { splitOriginal } from '../../core/formats/convert/original.js';
import { FORMATS } from '../../core/formats/schema/format-shapes.js';
import type { ValidationResult } from '../../core/model/validation.js';
import { loadSoundContract } from '../load-sound-contract.js';
import type { Services } from '../services.js';
import { validate } from './validate.js';

/** Validates ODCS and, if asked, says where a valid contract comes back from FLUID changed. */
export async function validateOdcs(
  path: string,
  withRoundTrip: boolean,
  services: Services,
): Promise<ValidationResult & { readonly roundtrip?: { readonly differences: readonly string[] } }> {
  const result = await validate([path], {}, services);
  const other = result.contracts.find(({ format }) => format !== null && format !== 'odcs');
  if (other?.format)
    throw new FluidError('usage', `${other.file} is ${FORMATS[other.format].title}, not ODCS. Use "fluid validate".`);
  if (!withRoundTrip || !result.valid) return result;
  const contract = await loadSoundContract(path, undefined, services);
  const back = convert(readWritten(convert(contract).document, path)).document;
  const [before, after] = [contract.source.document, back].map((document) => splitOriginal(document, 'odcs').document);
  const differences = editsBetween(before, after).map((edit) => edit.path.join('.'));
  return { ...result, valid: differences.length === 0, roundtrip: { differences } };
}
