// An answer about metrics, for people.
import type { QueryResult } from '../core/model/metric-request.js';
import { aligned } from './aligned.js';
import { printable } from './summary.js';

const spelled = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));

export function renderAnswer({ columns, rows, compiled }: QueryResult): string {
  const table = aligned([columns, ...rows.map((row) => columns.map((column) => spelled(row[column])))]);
  return `${[...table, '', ...compiled.sql.split('\n').map(printable)].join('\n')}\n`;
}
