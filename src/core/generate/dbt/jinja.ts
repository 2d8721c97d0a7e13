// dbt renders each file before DuckDB reads it.
import { openQuote } from '../../model/variable.js';
import type { Variable } from './outline.js';

/** The first line of each file, by which a later generation knows those of an earlier one. */
export const HEADLINE = 'Written by fluid generate dbt.';

/** One word of SQL, so that it passes through whatever is done to the SQL before it is written. */
export const variableMark = (index: number): string => `_fluid_variable_${index}_`;

const MARK_OR_SYNTAX = /_fluid_variable_(\d+)_|\{(?=[{%#]|_fluid_variable_|\r|$)|\r/g;

export const startsWithVariable = (text: string): boolean => text.startsWith('_fluid_variable_');

/** A string of Jinja. Its braces are escaped, since dbt looks for some tags before Jinja does. */
export function jinjaString(text: string): string {
  return JSON.stringify(text).replace(/\{(?=[%#])|(?<=[%#])\}/g, (brace) => (brace === '{' ? '\\x7b' : '\\x7d'));
}

/** A template that renders as this SQL. A variable's value cannot end the quotes that it stands in. */
export function asTemplate(sql: string, variables: readonly Variable[] = []): string {
  return sql.replace(MARK_OR_SYNTAX, (found, index: string | undefined, offset: number) => {
    if (index === undefined) return `{{ ${jinjaString(found)} }}`;
    const variable = variables[Number(index)];
    if (variable === undefined) return found;
    const { name, fallback } = variable;
    const value = `env_var(${[name, fallback ?? []].flat().map(jinjaString).join(', ')})`;
    const quote = openQuote(sql.slice(0, offset));
    return `{{ ${value}${quote ? ` | replace(${jinjaString(quote)}, ${jinjaString(quote + quote)})` : ''} }}`;
  });
}
