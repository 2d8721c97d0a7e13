import { knownVersion } from '../core/formats/examine.js';
import { jsonSchemaOf } from '../core/formats/schema/format-shapes.js';
import type { Contract } from '../core/model/contract.js';
import type { Mapping } from '../core/model/document.js';

/** A format's JSON Schema, made from the same statement that `validate` holds contracts to. */
export function editorSchema(format: Contract['format']['name'], version: string | undefined): Mapping {
  return jsonSchemaOf(format, version === undefined ? undefined : knownVersion(format, version));
}
