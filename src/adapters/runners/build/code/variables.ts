// What the user's code is told, as variables of its environment.
import type { Json, RunContext } from '../../../../api/index.js';

export type Variables = Record<string, string | undefined>;

/** A name and a place. */
export type Named = readonly [string, string];

const spelled = (name: string): string => name.toUpperCase().replace(/[^A-Z0-9]/g, '_');

/** All of them as JSON, and each single value alone. Two names that are spelled alike are only in the JSON. */
function family(prefix: string, members: readonly (readonly [string, Json])[]): Variables {
  const names = members.map(([name]) => spelled(name));
  const alone = members
    .filter(([name]) => names.indexOf(spelled(name)) === names.lastIndexOf(spelled(name)))
    .flatMap(([name, value]) => (typeof value === 'object' ? [] : [[`${prefix}_${spelled(name)}`, String(value)]]));
  return { [`${prefix}S`]: JSON.stringify(Object.fromEntries(members)), ...Object.fromEntries(alone) };
}

export interface Handover {
  readonly inputs: readonly Named[];
  readonly outputs: readonly Named[];
  readonly parameters: Readonly<Record<string, Json>>;
  readonly metrics: string;
}

export function variablesOf(context: RunContext, { inputs, outputs, parameters, metrics }: Handover): Variables {
  return {
    ...family('FLUID_INPUT', inputs),
    ...family('FLUID_OUTPUT', outputs),
    ...family('FLUID_PARAMETER', Object.entries(parameters)),
    FLUID_INPUT: inputs.length === 1 ? inputs[0]?.[1] : undefined,
    FLUID_OUTPUT: context.streams.length === 1 ? outputs[0]?.[1] : undefined,
    FLUID_METRICS: metrics,
    FLUID_RUN_ID: context.runId,
    FLUID_PRODUCT: context.product,
    FLUID_BUILD: context.build,
    FLUID_ENVIRONMENT: context.environment,
    FLUID_FULL_REFRESH: context.startsOver ? '1' : undefined,
    // Python would otherwise hold its last lines back, and lose them when it is stopped.
    PYTHONUNBUFFERED: '1',
  };
}
