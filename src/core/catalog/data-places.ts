// Where a contract builds its data and which paths it reads, spelled so that two contracts' can be compared as text.
import type { Contract, Dataset } from '../model/contract.js';
import type { Stated } from '../model/document.js';
import { pathFor, type Server } from '../model/server.js';

export type Locate = (path: string) => string;

export interface Output {
  /** The file or folder, where it has one. */
  readonly path: string | undefined;
  /** The same for two outputs only if they hold the same rows. */
  readonly key: string;
  readonly label: string;
  readonly at: Server['at'];
}

export interface PathRead {
  readonly written: Stated;
  readonly path: string;
  readonly isLookup: boolean;
}

/** An address, and a path that starts with a variable, do not depend on the contract's folder. */
function spelled(written: string, locate: Locate): string {
  const path = written.replace(/^file:\/\//, '').replace(/^s3[an]:/, 's3:');
  return (/^([a-z][\w+.-]+:|\$?\{)/i.test(path) ? path : locate(path)).replaceAll('\\', '/').replace(/\/+$/, '');
}

function pathOf({ type, path, address: { bucket }, isShared }: Server, name: string): string | undefined {
  const whole = bucket && type !== 'local' && !path?.includes('://') ? `s3://${bucket}/${path ?? ''}` : path;
  if (!whole) return undefined;
  return isShared ? `${whole.replace(/\/$/, '')}/${name}` : pathFor(whole, name);
}

function outputOf(binding: Server, { physicalName }: Dataset, locate: Locate): Output {
  const { type, address, settings, at } = binding;
  const written = pathOf(binding, physicalName);
  const path = written && spelled(written, locate);
  const holdsTables = /\.(duckdb|ddb|db)$/i.test(path ?? '') || /duckdb|iceberg/i.test(`${type} ${settings.format}`);
  if (path && !holdsTables) return { path, key: path, label: path, at };
  const { path: _, table = physicalName, ...rest } = address;
  const label = [rest.schema, table].filter(Boolean).join('.');
  const key = JSON.stringify([path ?? type, Object.entries(rest).sort(), table]);
  return { path, key, label: `the table ${label}${path ? ` of ${path}` : ''}`, at };
}

/** A dataset that no build makes is only described, and so is none. */
export function outputsOf({ datasets, product: { builds } }: Contract, locate: Locate): Output[] {
  const isBuilt = ({ id, name }: Dataset): boolean =>
    builds.some(({ outputs }) => outputs.length === 0 || outputs.some(({ value }) => value === (id ?? name)));
  return datasets.flatMap((each) => (each.binding && isBuilt(each) ? [outputOf(each.binding, each, locate)] : []));
}

export function pathsReadBy({ product, links = [] }: Contract, locate: Locate): PathRead[] {
  const read = (written: Stated, isLookup: boolean): PathRead[] =>
    written.value ? [{ written, path: spelled(written.value, locate), isLookup }] : [];
  return [
    ...product.builds.flatMap(({ paths = [] }) => paths.flatMap((path) => read(path, false))),
    ...links.flatMap(({ to, at }) => (to.is === 'files' ? read({ value: to.path, at }, true) : [])),
  ];
}

/** A path, and then each folder that holds it, from the nearest on. */
export function withFolders(path: string): string[] {
  const steps = path.split('/');
  return steps.map((_, dropped) => steps.slice(0, steps.length - dropped).join('/'));
}
