// The transformations that compute columns from the others of their row.
import { storageFor } from '../../model/storage-for.js';
import { duckdbType } from '../../sql/duckdb/types.js';
import type { Entry } from '../entry.js';
import { readShape } from '../fluid/columns.js';
import { literalText, quoted, quotedText } from './sql-text.js';

export interface Setting {
  readonly name: string;
  readonly sql: string;
  /** What must be true of a row for a value not to be lost. */
  readonly needs?: string | undefined;
}

const columnAt = (entry: Entry): string => quoted(entry.requiredText());
const asText = (value: string): string => `CAST(${value} AS VARCHAR)`;
const outputOf = (settings: Entry): string => settings.first('output', 'field').requiredText();
const isKept = (value: string, converted: string): string => `(${value} IS NULL OR ${converted} IS NOT NULL)`;

function castTo(value: string, type: Entry): string {
  const shape = readShape(type);
  return `TRY_CAST(${value} AS ${shape ? duckdbType(storageFor(shape.type, type.text())) : 'VARCHAR'})`;
}

export function cast(settings: Entry): Setting[] {
  const columns = settings.get('columns');
  return columns.keys().map((name) => {
    const sql = castTo(quoted(name), columns.get(name));
    return { name, sql, needs: isKept(quoted(name), sql) };
  });
}

export function trim(settings: Entry): Setting[] {
  const side = settings.get('side').text()?.toLowerCase() ?? 'both';
  const pattern = { both: '^\\s+|\\s+$', left: '^\\s+', right: '\\s+$' }[side];
  if (pattern === undefined) settings.get('side').report('invalid-value', 'side must be both, left or right.');
  const space = quotedText(pattern?.replaceAll('\\s', '[\\s\\p{Z}]') ?? '');
  return settings
    .get('fields')
    .texts()
    .map((name) => ({ name, sql: `regexp_replace(${asText(quoted(name))}, ${space}, '', 'g')` }));
}

export function coalesce(settings: Entry): Setting[] {
  const sources = settings.get('sources').texts();
  const columns = (sources.length > 0 ? sources : [settings.get('field').requiredText()]).map(quoted);
  return [{ name: outputOf(settings), sql: `coalesce(${[...columns, literalText(settings.get('default'))]})` }];
}

export function split(settings: Entry): Setting[] {
  const delimiter = quotedText(settings.get('delimiter').text() ?? ',');
  return [{ name: outputOf(settings), sql: `string_split(${asText(columnAt(settings.get('field')))}, ${delimiter})` }];
}

const choosing = (branches: readonly string[], otherwise: string): string =>
  branches.length > 0 ? `CASE ${branches.join(' ')} ELSE ${otherwise} END` : otherwise;

/** Values are compared and given as text, so that a code may become a word. The model's type then applies. */
export function mapValues(settings: Entry): Setting[] {
  const [mapping, value] = [settings.get('mapping'), asText(columnAt(settings.get('field')))];
  const result = (entry: Entry): string => asText(literalText(entry));
  const branches = mapping.keys().map((key) => `WHEN ${value} = ${quotedText(key)} THEN ${result(mapping.get(key))}`);
  const texts = choosing(branches, settings.get('default').exists ? result(settings.get('default')) : value);
  const results = [...mapping.keys().map((key) => mapping.get(key)), settings.get('default')];
  const areNumbers = results.every((each) => /^-?\d/.test(literalText(each)));
  const typed = choosing(
    mapping.keys().map((key) => `WHEN ${value} = ${quotedText(key)} THEN ${literalText(mapping.get(key))}`),
    literalText(settings.get('default')),
  );
  return [{ name: outputOf(settings), sql: areNumbers ? typed : texts }];
}

export function bucket(settings: Entry): Setting[] {
  const source = columnAt(settings.get('source'));
  const branches = settings
    .get('bins')
    .items()
    .map((bin) => {
      const tests = Object.entries({ eq: '=', gt: '>', gte: '>=', lt: '<', lte: '<=' })
        .filter(([key]) => bin.get(key).exists)
        .map(([key, comparison]) => `${source} ${comparison} ${literalText(bin.get(key))}`);
      return `WHEN ${tests.join(' AND ') || 'TRUE'} THEN ${quotedText(bin.get('label').requiredText())}`;
    });
  return [
    {
      name: settings.get('field').requiredText(),
      sql: choosing(branches, asText(literalText(settings.get('default')))),
    },
  ];
}

export function jsonExtract(settings: Entry): Setting[] {
  const source = columnAt(settings.get('source'));
  const document = `TRY_CAST(${source} AS JSON)`;
  const path = settings
    .get('path')
    .requiredText()
    .replace(/^(?![$/])/, '$.');
  const found = `json_extract_string(${document}, ${quotedText(path)})`;
  const sql = settings.get('cast').exists ? castTo(found, settings.get('cast')) : found;
  return [
    { name: settings.get('field').requiredText(), sql, needs: `${isKept(source, document)} AND ${isKept(found, sql)}` },
  ];
}

/** Eight digits are a day without its dashes. A time without a zone is in UTC. */
function momentOf(column: string): string {
  const text = asText(column);
  const compact = `regexp_replace(${text}, '^(\\d{4})(\\d\\d)(\\d\\d)$', '\\1-\\2-\\3')`;
  return `CASE WHEN regexp_matches(${text}, '^\\d{4}') THEN CAST(TRY_CAST(${compact} AS TIMESTAMPTZ) AS TIMESTAMP) END`;
}

export function dateDiff(settings: Entry): Setting[] {
  const [from, to] = [columnAt(settings.get('from_col')), columnAt(settings.get('to_col'))];
  const unit = (settings.get('unit').text() ?? 'days').toLowerCase().replace(/s$/, '');
  if (!['second', 'minute', 'hour', 'day', 'week', 'month', 'quarter', 'year'].includes(unit))
    settings
      .get('unit')
      .report('invalid-value', 'unit must be seconds, minutes, hours, days, weeks, months, quarters or years.');
  return [
    {
      name: settings.get('field').requiredText(),
      sql: `date_diff(${quotedText(unit)}, ${momentOf(from)}, ${momentOf(to)})`,
      needs: [from, to].map((column) => isKept(column, momentOf(column))).join(' AND '),
    },
  ];
}

/** A row may become so many. An end that stands for never, such as 9999-12-31, would otherwise fill the disk. */
const MOST_DAYS = 100_000;

export function dateRange(settings: Entry): Setting[] {
  const [, count, unit = ''] = /^([1-9]\d{0,3}) ?(d|w|mo|y)$/.exec(settings.get('interval').text() ?? '1d') ?? [];
  if (count === undefined)
    settings.get('interval').report('invalid-value', 'interval must be such as 1d, 2w, 1mo or 1y.');
  const part = { w: 'week', mo: 'month', y: 'year' }[unit] ?? 'day';
  const from = columnAt(settings.get('start_col'));
  const to = settings.get('end_col').exists ? columnAt(settings.get('end_col')) : 'NULL';
  const [first, last] = [`CAST(${momentOf(from)} AS DATE)`, `coalesce(CAST(${momentOf(to)} AS DATE), current_date)`];
  // Each day is reckoned from the first, so that a month's end does not drift.
  const steps = `generate_series(0, date_diff('${part}', ${first}, ${last}), ${count ?? 1})`;
  const day = `CAST(${first} + fluid_step * INTERVAL 1 ${part} AS DATE)`;
  return [
    {
      name: settings.get('output').requiredText(),
      sql: `unnest([${day} FOR fluid_step IN ${steps} IF ${day} <= ${last}])`,
      needs: `${isKept(to, momentOf(to))} AND ${last} - ${first} <= ${MOST_DAYS} AND (${to} IS NULL OR ${last} >= ${first})`,
    },
  ];
}
