// The shape of each format and version, and what follows from it.
import type { Remark } from '../../diagnostics/finding.js';
import type { Contract } from '../../model/contract.js';
import type { Mapping } from '../../model/document.js';
import { fluidShape } from '../fluid/schema/contract.js';
import { FLUID_VERSIONS, LAKELOGIC_VERSIONS, ODCS_VERSIONS } from '../identify.js';
import { lakeLogicShape } from '../lakelogic/shape.js';
import { odcsShape } from '../odcs/schema/contract.js';
import { conform } from './conform.js';
import { toJsonSchema } from './json-schema.js';
import type { Shape } from './shape.js';

type Format = Contract['format'];

export const FORMATS = {
  fluid: { title: 'FLUID', versionKey: 'fluidVersion', versions: FLUID_VERSIONS, shapeOf: fluidShape },
  odcs: { title: 'ODCS', versionKey: 'apiVersion', versions: ODCS_VERSIONS, shapeOf: odcsShape },
  lakelogic: {
    title: 'LakeLogic',
    versionKey: 'version',
    versions: LAKELOGIC_VERSIONS,
    shapeOf: (): Shape => lakeLogicShape,
  },
} as const;

const shapes = new Map<string, Shape>();

function shapeOf({ name, version }: Format): Shape {
  const shape = shapes.get(name + version) ?? FORMATS[name].shapeOf(version);
  shapes.set(name + version, shape);
  return shape;
}

/** The keys that a document may have at its top, in the newest version of a format. */
export function topKeysOf(name: Format['name']): string[] {
  const root = shapeOf({ name, version: FORMATS[name].versions.at(-1) ?? '' });
  const shape = root.is === 'named' ? root.shape() : root;
  return shape.is === 'mapping' ? [...shape.keys.keys()] : [];
}

const identity = ({ at, code, message }: Remark): string => `${at} ${code} ${code === 'missing-key' ? message : ''}`;

/** What is wrong with the shape of a document. A fault that a later version does not find says so. */
export function judgeShape(document: unknown, format: Format, isJson = false): Remark[] {
  const distinct = (each: Format): Map<string, Remark> =>
    new Map(
      conform(document, shapeOf(each), isJson)
        .reverse()
        .map((remark) => [identity(remark), remark]),
    );
  const found = distinct(format);
  const { title, versionKey, versions } = FORMATS[format.name];
  const open = new Set([...found].flatMap(([key, { severity }]) => (severity === 'error' ? [key] : [])));
  for (const version of versions.filter((each) => each > format.version)) {
    if (open.size === 0) break;
    const later = distinct({ ...format, version });
    for (const [key, remark] of found) {
      if (!open.has(key) || later.has(key)) continue;
      open.delete(key);
      found.set(key, {
        ...remark,
        suggestion: undefined,
        message: `${remark.message} ${title} ${version} allows this: raise ${versionKey}.`,
      });
    }
  }
  return [...found.values()].reverse();
}

/** The JSON Schema of one version or, without one, a schema that serves them all. */
export function jsonSchemaOf(name: Format['name'], version?: string): Mapping {
  const $defs: Mapping = {};
  const print = (each: string, prefix = ''): Mapping => toJsonSchema(shapeOf({ name, version: each }), $defs, prefix);
  const head = {
    $schema: 'https://json-schema.org/draft/2020-12/schema',
    title: [FORMATS[name].title, version, 'contract'].filter(Boolean).join(' '),
  };
  // Each version of FLUID only adds to the one before.
  if (version !== undefined || name !== 'odcs')
    return { ...head, ...print(version ?? FORMATS[name].versions.at(-1) ?? ''), $defs };
  const orElse = (otherwise: Mapping, minor: string): Mapping => ({
    if: {
      properties: { apiVersion: { type: 'string', pattern: `^v${minor.replace('.', '\\.')}\\.` } },
      required: ['apiVersion'],
    },
    // biome-ignore lint/suspicious/noThenProperty: it is a keyword of JSON Schema
    then: print(`${minor}.0`, `v${minor}-`),
    else: otherwise,
  });
  return { ...head, type: 'object', ...['3.0', '3.1'].reduce(orElse, print('3.2.0')), $defs };
}
