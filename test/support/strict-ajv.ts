import { Ajv2020 } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';

/** Compiles a JSON Schema and each of its `$defs` in strict mode. The result gives the validator of one, or of the root. */
export function ajvWith(text) {
  const schema = JSON.parse(text);
  const ajv = addFormats(new Ajv2020({ strict: true })).addSchema(schema, 'root');
  const pointer = (name) => `root#/$defs/${encodeURIComponent(name.replaceAll('~', '~0').replaceAll('/', '~1'))}`;
  const validator = (name) => ajv.getSchema(name === undefined ? 'root' : pointer(name));
  for (const name of [undefined, ...Object.keys(schema.$defs ?? {})]) {
    if (validator(name) === undefined) throw new Error(`Ajv does not find ${name}.`);
  }
  return validator;
}
