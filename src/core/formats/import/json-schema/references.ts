// Where a `$ref` points within its own file. Nothing is ever fetched.
import type { Pointer } from '../../../diagnostics/position.js';
import { type ContractSource, isMapping, valueAt } from '../../../model/document.js';
import { Entry } from '../../entry.js';
import { unreadableAt } from '../ledger.js';

/** The schema that a `$ref` names; undefined where that is in another file. */
export type Resolver = (reference: Entry) => Entry | undefined;

/** A stand-in for the file's address, against which relative ids are resolved. */
const HERE = 'file:///imported/';

export function createResolver(source: ContractSource): Resolver {
  const targets = new Map<string, Pointer>();
  const bases = new Map<string, string>();
  const address = (reference: string, base: string): string =>
    URL.canParse(reference, base) ? new URL(reference, base).href : reference;

  function index(value: unknown, at: Pointer, outer: string): void {
    let base = outer;
    if (isMapping(value)) {
      const id = value.$id ?? value.id;
      if (typeof id === 'string') {
        const [resource = '', anchor] = address(id, outer).split('#');
        const name = anchor ? `${resource}#${anchor}` : resource;
        // Draft 4 calls it `id`, which is also a common key in examples.
        if (id === value.$id || at.length === 0 || anchor || isMapping(value.properties)) {
          if (!targets.has(name)) targets.set(name, at);
          base = resource;
        }
      }
      if (typeof value.$anchor === 'string') targets.set(`${base}#${value.$anchor}`, at);
      if (typeof value.$ref === 'string') bases.set(JSON.stringify([...at, '$ref']), base);
    }
    const members = Array.isArray(value) ? [...value.entries()] : isMapping(value) ? Object.entries(value) : [];
    for (const [step, member] of members) index(member, [...at, step], base);
  }
  const own = address(encodeURIComponent(source.file.replace(/^.*[\\/]/, '')), HERE);
  targets.set(own, []);
  index(source.document, [], own);

  function resolve(reference: Entry): Entry | undefined {
    const written = reference.text() ?? '';
    const whole = address(written, bases.get(JSON.stringify(reference.at)) ?? own);
    const [resource = '', fragment = ''] = whole.split('#');
    const start = targets.get(resource);
    if (start === undefined) return undefined;
    const at = /^(\/|$)/.test(fragment) ? follow(source.document, start, fragment) : targets.get(whole);
    const value = at && valueAt(source.document, at);
    if (at && value !== undefined) return new Entry(value, at);
    throw unreadableAt(source, reference, `"${written}" points at nothing. Correct it, or define what it names.`);
  }

  const known = new Map<string, Entry | undefined>();
  return (reference) => {
    const key = JSON.stringify(reference.at);
    if (!known.has(key)) known.set(key, resolve(reference));
    return known.get(key);
  };
}

function follow(document: unknown, start: Pointer, fragment: string): Pointer | undefined {
  const at = [...start];
  for (const escaped of decoded(fragment).split('/').slice(1)) {
    const holder = valueAt(document, at);
    if (holder === undefined) return undefined;
    at.push(Array.isArray(holder) ? Number(escaped) : escaped.replaceAll('~1', '/').replaceAll('~0', '~'));
  }
  return at;
}

/** A lone `%` is meant as itself. */
function decoded(fragment: string): string {
  try {
    return decodeURIComponent(fragment);
  } catch {
    return fragment;
  }
}
