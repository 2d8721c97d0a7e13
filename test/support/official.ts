// The official schemas, as oracles, and the public contracts.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Ajv2019 from 'ajv/dist/2019.js';
import Ajv2020 from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { load } from 'js-yaml';
import { SHARED } from './shared.js';

export function officialSchema(format, version) {
  const name =
    format === 'fluid' ? `fluid-schema-${version}.json` : `odcs-${version.replace(/^3\.0\..$/, '3.0.2')}.schema.json`;
  return JSON.parse(readFileSync(join(SHARED, 'specs', format, name), 'utf8'));
}

/** One pattern of FLUID starts with `(?i)`, which JavaScript spells as a flag. */
export const regExp = Object.assign(
  (pattern, flags = 'u') =>
    pattern.startsWith('(?i)') ? new RegExp(pattern.slice(4), 'i') : new RegExp(pattern, flags),
  { code: 'regExp' },
);

export function compile(schema, options = {}) {
  const Ajv = schema.$schema.includes('2019') ? Ajv2019 : Ajv2020;
  return addFormats(
    new Ajv({ strict: false, code: { regExp, optimize: false }, inlineRefs: false, ...options }),
  ).compile(schema);
}

export function formatOf(document) {
  return document.fluidVersion
    ? ['fluid', String(document.fluidVersion)]
    : ['odcs', String(document.apiVersion).slice(1)];
}

const validators = new Map();

/** What the official schema of the document's own version finds wrong with it. */
export function officialErrors(document) {
  const key = formatOf(document).join(' ');
  if (!validators.has(key)) validators.set(key, compile(officialSchema(...formatOf(document))));
  const validate = validators.get(key);
  return validate(document) ? [] : validate.errors.map(({ instancePath, message }) => `${instancePath} ${message}`);
}

export function contractsUnder(...folders) {
  return folders
    .flatMap((folder) =>
      readdirSync(join(SHARED, folder), { recursive: true }).map((name) => join(SHARED, folder, name)),
    )
    .filter((path) => path.endsWith('.yaml'))
    .sort()
    .map((path) => ({ path, text: readFileSync(path, 'utf8') }))
    .map((file) => ({ ...file, document: load(file.text) }));
}
