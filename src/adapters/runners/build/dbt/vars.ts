// dbt takes its variables only as an argument, which other users of the machine can read.
import { FluidError, type Json, type RunContext } from '../../../../api/index.js';
import type { Mapping } from './settings.js';

export interface Vars {
  readonly argument: string;
  /** The secrets that the argument refers to. */
  readonly env: Readonly<Record<string, string>>;
}

/** dbt reads the argument as YAML 1.1, which refuses or folds these even between quotes. */
const UNPRINTABLE = /[\x7f-\x9f\u2028\u2029\ufffe\uffff]/g;

function leavesOf(value: Json): string[] {
  if (value === null) return [];
  return typeof value === 'object' ? Object.values(value).flatMap(leavesOf) : [String(value)];
}

/** dbt renders a variable that is a text where a model uses it, so a secret can wait in the environment until then. */
export async function varsFor(vars: Mapping, context: RunContext): Promise<Vars> {
  const env: Record<string, string> = {};
  const passed: [string, Json][] = [];
  for (const [name, written] of Object.entries(vars)) {
    const value = await context.reveal(written);
    const isSecret = JSON.stringify(value) !== JSON.stringify(written) || leavesOf(value).some(context.holdsSecret);
    if (isSecret && typeof value === 'object')
      throw new FluidError(
        'invalid-contract',
        `vars.${name} has a secret within a list or a mapping, which dbt could only be given as an argument. Make it a variable of its own.`,
      );
    const variable = `FLUID_DBT_VAR_${passed.length + 1}`;
    if (isSecret) env[variable] = String(value);
    passed.push([name, isSecret ? `{{ env_var('${variable}') }}` : value]);
  }
  const escaped = (mark: string): string => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return { argument: JSON.stringify(Object.fromEntries(passed)).replace(UNPRINTABLE, escaped), env };
}
