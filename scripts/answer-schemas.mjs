// Writes the JSON Schemas of the runtime view and of the HTTP API from their types. With --check it only says whether
// those files are up to date.
import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { createGenerator } from 'ts-json-schema-generator';

const pathOf = (name) => fileURLToPath(new URL(`../${name}`, import.meta.url));

for (const [file, source, type] of [
  ['schemas/data-product-contract.runtime-view.v0.schema.json', 'src/core/model/runtime-view.ts', 'RuntimeView'],
  ['schemas/http-api.v0.schema.json', 'src/core/model/http-api.ts', 'Answers'],
]) {
  const schema = createGenerator({
    path: pathOf(source),
    tsconfig: pathOf('tsconfig.json'),
    skipTypeCheck: true,
    // A reader of this version must take the answers of a later one, which may have more keys.
    additionalProperties: true,
  }).createSchema(type);
  const text = `${JSON.stringify(schema, null, 2)}\n`;
  if (!process.argv.includes('--check')) writeFileSync(pathOf(file), text);
  else if (readFileSync(pathOf(file), 'utf8') !== text) throw new Error(`${file} is out of date. Run npm run docs.`);
}
