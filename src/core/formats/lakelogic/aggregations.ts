// The transformations that give a table of another shape.
import type { Operation } from '../../model/pipeline.js';
import type { Entry } from '../entry.js';
import { bracketed, literalText, quoted, quotedText } from './sql-text.js';

function grouped(keys: readonly string[], columns: readonly (readonly [name: string, sql: string])[]): Operation {
  const by = keys.map(quoted);
  const selected = [...by, ...columns.map(([name, sql]) => `${sql} AS ${quoted(name)}`)];
  return {
    is: 'query',
    readsOrder: true,
    sql: `SELECT ${selected} FROM source${by.length > 0 ? ` GROUP BY ${by} ORDER BY ${by}` : ''}`,
  };
}

export function rollup(settings: Entry): Operation {
  const aggregations = settings.get('aggregations');
  const columns = aggregations.keys().map((name) => [name, bracketed(aggregations.get(name).sql() ?? '')] as const);
  const keys = settings.get('keys').texts().map(quoted);
  const stated = settings.get('key_expr').sql();
  const key = stated === undefined ? (keys.length > 1 ? `concat_ws('||', ${keys})` : keys[0]) : bracketed(stated);
  const values = `${settings.get('distinct').flag() === false ? '' : 'DISTINCT '}${key}`;
  const nameOf = (what: string): string => settings.get(`${what}_column`).text() ?? `_lakelogic_${what}`;
  const traced = [
    [nameOf('rollup_keys'), `list_sort(list(${values}))`],
    [nameOf('rollup_keys_count'), `count(${values})`],
  ] as const;
  const by = settings.get('group_by').texts();
  if (by.length + columns.length === 0) settings.report('missing-key', 'rollup needs group_by or aggregations.');
  return grouped(by, [...columns, ...(key === undefined ? [] : traced)]);
}

const AGGREGATES = new Map([
  ...['first', 'last', 'count', 'sum', 'avg', 'min', 'max'].map((name) => [name, `${name}(`] as const),
  ...Object.entries({
    any_value: 'first(',
    mean: 'avg(',
    count_distinct: 'count(DISTINCT ',
    distinct_count: 'count(DISTINCT ',
  }),
]);

export function pivot(settings: Entry): Operation {
  const [by, ...others] = settings.first('pivot_col', 'pivot_cols').texts();
  const [measures, values] = [
    settings.first('value_cols', 'value_col').texts(),
    settings.first('values', 'pivot_values').items(),
  ];
  if (by === undefined || others.length > 0 || measures.length === 0 || values.length === 0)
    settings.report('missing-key', 'pivot needs one pivot_col, a value_col, and the values that become columns.');
  const template =
    settings.get('name_template').text() ?? `{value_col}${settings.get('separator').text() ?? '_'}{pivot_alias}`;
  const columns = measures.flatMap((measure) => {
    const named = settings.dig('aggs', measure).exists ? settings.dig('aggs', measure) : settings.get('agg');
    const opening = AGGREGATES.get(named.text()?.toLowerCase() ?? 'first');
    if (opening === undefined) named.report('invalid-value', `It must be one of ${[...AGGREGATES.keys()].join(', ')}.`);
    const order = /^(first|last)/.test(opening ?? '') ? ' ORDER BY rowid' : '';
    return values.map((value) => {
      const written = value.text() ?? '';
      const parts = {
        value_col: measure,
        pivot_value: written,
        pivot_alias: settings.dig('value_aliases', written).text() ?? written,
      };
      const name = template.replace(
        /\{(value_col|pivot_value|pivot_alias)\}/g,
        (_, key: keyof typeof parts) => parts[key],
      );
      const aggregate = `${opening}${quoted(measure)}${order}) FILTER (${quoted(by ?? '')} = ${literalText(value)})`;
      return [name, `coalesce(${aggregate}, ${literalText(settings.get('fill_value'))})`] as const;
    });
  });
  return grouped(settings.get('id_vars').texts(), columns);
}

export function unpivot(settings: Entry): Operation {
  const columns = settings.first('value_vars', 'value_cols').texts();
  if (columns.length === 0) settings.report('missing-key', 'unpivot needs value_vars.');
  const [key, value] = ['key', 'value'].map((word) => quoted(settings.get(`${word}_field`).text() ?? word));
  const selects = columns.map((column) => {
    const label = quotedText(settings.dig('value_aliases', column).text() ?? column);
    const selected = [
      ...settings.get('id_vars').texts().map(quoted),
      `${label} AS ${key}`,
      `${quoted(column)} AS ${value}`,
    ];
    return `SELECT ${selected} FROM source${settings.get('include_nulls').flag() ? '' : ` WHERE ${quoted(column)} IS NOT NULL`}`;
  });
  return { is: 'query', sql: selects.join(' UNION ALL ') };
}
