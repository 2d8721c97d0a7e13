// Writes the runtime view's JSON Schema from its types. With --check it only says whether that file is up to date.
import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { createGenerator } from 'ts-json-schema-generator';

const pathOf = (name) => fileURLToPath(new URL(`../${name}`, import.meta.url));
const FILE = 'schemas/data-product-contract.runtime-view.v0.schema.json';
const schema = createGenerator({
  path: pathOf('src/core/model/runtime-view.ts'),
  tsconfig: pathOf('tsconfig.json'),
  skipTypeCheck: true,
  // A reader of this version must take the views of a later one, which may have more keys.
  additionalProperties: true,
}).createSchema('RuntimeView');
const text = `${JSON.stringify(schema, null, 2)}\n`;

if (!process.argv.includes('--check')) writeFileSync(pathOf(FILE), text);
else if (readFileSync(pathOf(FILE), 'utf8') !== text) throw new Error(`${FILE} is out of date. Run npm run docs.`);
