import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv2019 from 'ajv/dist/2019.js';
import { load } from 'js-yaml';
import { expect, test } from 'vitest';
import { SOURCES } from '../support/import-sources.js';
import { imported } from '../support/importing.js';
import { needsShared, SHARED } from '../support/shared.js';

needsShared();

const ODD_SHAPES = {
  properties: {
    never: false,
    list: { type: 'array' },
    anyItems: { items: { enum: [1, 'a'] } },
    keysOnly: { type: 'object', propertyNames: { pattern: '^a' } },
    anyValues: { type: 'object', additionalProperties: { description: 'Anything' } },
    maps: {
      type: 'array',
      items: { type: 'object', additionalProperties: { type: 'array', items: { type: 'boolean' } } },
    },
    time: { type: 'string', format: 'time', pattern: 'Z$' },
    small: { type: 'integer', format: 'uint8', multipleOf: 5, maximum: 99.5 },
  },
};

let validate: ReturnType<Ajv2019['compile']> | undefined;

test.each([...SOURCES, ['odd shapes', 'jsonschema', ODD_SHAPES]])(
  'the contract from %s meets the official ODCS 3.2 schema',
  (_, format, source) => {
    validate ??= new Ajv2019({ strict: false, validateFormats: false }).compile(
      JSON.parse(readFileSync(join(SHARED, 'specs/odcs/odcs-3.2.0.schema.json'), 'utf8')),
    );
    validate(load(imported(format, source).contract));
    expect(validate.errors).toBeNull();
  },
);
