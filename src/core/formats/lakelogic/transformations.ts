// LakeLogic's transformations, each as one of the few operations that a load knows.
import type { Lookup, Operation, Transformation } from '../../model/pipeline.js';
import type { Rule } from '../../model/rule.js';
import type { Entry } from '../entry.js';
import { pivot, rollup, unpivot } from './aggregations.js';
import {
  bucket,
  cast,
  coalesce,
  dateDiff,
  dateRange,
  jsonExtract,
  mapValues,
  type Setting,
  split,
  trim,
} from './derivations.js';
import type { Inheriting } from './document.js';
import { referenceOf } from './places.js';
import { literalOf, quoted, quotedText } from './sql-text.js';

type Read = (settings: Entry, contract: Inheriting) => Operation | readonly Setting[];

const each = (fields: Entry, change: string): Setting[] =>
  fields.texts().map((field) => ({ name: field, sql: `${change}(${quoted(field)})` }));

function rename(settings: Entry): Operation {
  const mappings = settings.get('mappings');
  const lone = settings.first('from', 'to').exists
    ? [[settings.get('from').requiredText(), settings.get('to').requiredText()] as const]
    : [];
  const names = [...mappings.keys().map((from) => [from, mappings.get(from).requiredText()] as const), ...lone];
  if (names.length === 0) settings.report('missing-key', 'rename needs mappings, or from and to.');
  return { is: 'rename', names };
}

function lookupIn(settings: Entry, contract: Inheriting, fields: Lookup['fields']): Operation {
  const type = settings.get('type').text()?.toLowerCase() ?? 'left';
  if (!['left', 'inner', 'right', 'full'].includes(type))
    settings.get('type').report('invalid-value', 'A join is left, inner, right or full.');
  const [on, key] = [settings.get('on').requiredText(), settings.get('key').requiredText()];
  const [dropsOrphans, addsUnused] = [type === 'inner' || type === 'right', type === 'right' || type === 'full'];
  return { is: 'lookup', link: referenceOf(contract, settings) ?? '', on, key, fields, dropsOrphans, addsUnused };
}

const otherwiseOf = (entry: Entry) => (entry.exists ? literalOf(entry) : undefined);

const KINDS: Readonly<Record<string, Read>> = {
  sql: (settings) => ({ is: 'query', sql: settings.sql() ?? '' }),
  rename,
  derive: (settings) => [
    { name: settings.get('field').requiredText(), sql: settings.first('sql_duckdb', 'sql').sql() ?? '' },
  ],
  filter: (settings) => ({ is: 'filter', sql: (settings.isMapping ? settings.get('sql') : settings).sql() ?? '' }),
  select: (settings) => ({ is: 'select', columns: settings.get('columns').texts() }),
  drop: (settings) => ({ is: 'drop', columns: settings.get('columns').texts() }),
  lower: (settings) => each(settings.get('fields'), 'lower'),
  upper: (settings) => each(settings.get('fields'), 'upper'),
  deduplicate: (settings) => ({
    is: 'deduplicate',
    key: settings.first('on', 'by').texts(),
    by: settings.get('sort_by').texts(),
    descends: settings.get('order').text()?.toLowerCase() !== 'asc',
  }),
  deduplicate_by_latest: (settings, { root }) => ({
    is: 'deduplicate',
    key: (settings.get('key_columns').exists ? settings.get('key_columns') : root.get('primary_key')).texts(),
    by: [settings.get('timestamp_column').requiredText()],
    descends: true,
  }),
  explode: (settings) => ({
    is: 'explode',
    column: settings.get('field').requiredText(),
    output: settings.first('output', 'field').requiredText(),
  }),
  lookup: (settings, contract) =>
    lookupIn(settings, contract, [
      {
        name: settings.get('field').requiredText(),
        value: settings.get('value').requiredText(),
        otherwise: otherwiseOf(settings.get('default_value')),
      },
    ]),
  join: (settings, contract) =>
    lookupIn(
      settings,
      contract,
      settings
        .get('fields')
        .texts()
        .map((value) => ({
          name: (settings.get('prefix').text() ?? '') + value,
          value,
          otherwise: otherwiseOf(settings.dig('defaults', value)),
        })),
    ),
  ...{ cast, trim, coalesce, split, bucket, rollup, pivot, unpivot },
  map_values: mapValues,
  json_extract: jsonExtract,
  date_diff: dateDiff,
  date_range_explode: dateRange,
};

function asTransformation(settings: Entry, read: ReturnType<Read>): Transformation {
  if ('is' in read) return { key: settings.label, operation: read, guards: [] };
  const guards = read.flatMap(({ name, needs }): Rule[] => {
    const kind = String(settings.at.at(-1));
    const head = { id: `${name}_${kind}`, kind, severity: 'blocking', columns: [], at: settings.at } as const;
    return needs === undefined ? [] : [{ ...head, demand: { is: 'expression', sql: needs } }];
  });
  return { key: settings.label, operation: { is: 'set', columns: read.map(({ name, sql }) => [name, sql]) }, guards };
}

/** The provider `regex` takes each field from the first group of its pattern, before all else. */
function extractionOf(extraction: Entry): Transformation[] {
  if (extraction.get('provider').text() !== 'regex') return [];
  const [patterns, source] = [extraction.get('patterns'), quoted(extraction.get('text_column').requiredText())];
  const settings = patterns.keys().map((name): Setting => {
    const pattern = patterns.get(name).requiredText();
    const group = /(?<!\\)\((?!\?(?!P?<\w))/.test(pattern) ? 1 : 0;
    const operands = `CAST(${source} AS VARCHAR), ${quotedText(pattern)}`;
    return { name, sql: `CASE WHEN regexp_matches(${operands}) THEN regexp_extract(${operands}, ${group}) END` };
  });
  return settings.length > 0 ? [asTransformation(extraction, settings)] : [];
}

export const isPost = (entry: Entry, unstated: 'pre' | 'post'): boolean =>
  (entry.get('phase').text()?.toLowerCase() ?? unstated) === 'post';

export function readTransformations(contract: Inheriting): Record<'before' | 'after', Transformation[]> {
  const [before, after] = [extractionOf(contract.root.get('extraction')), [] as Transformation[]];
  for (const step of contract.root.get('transformations').items()) {
    const kinds = step.keys().filter((key) => Object.hasOwn(KINDS, key) && step.get(key).exists);
    if (kinds.length === 0) step.report('missing-key', `${step.label} names no transformation.`);
    for (const [kind, read] of kinds.map((key) => [key, KINDS[key]] as const))
      if (read)
        (isPost(step, 'post') ? after : before).push(asTransformation(step.get(kind), read(step.get(kind), contract)));
  }
  return { before, after };
}
