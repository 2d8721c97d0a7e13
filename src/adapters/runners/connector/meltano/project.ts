// A tap that Meltano starts, with the settings and the selection of its project.
import { isDeepStrictEqual } from 'node:util';
import { FluidError, isMapping, type Json, listed, type Program, type RunContext } from '../../../../api/index.js';
import { type Settings, textOption } from '../options.js';
import { answerOf, commonTo, type Tap, tapName } from './tap.js';

const QUIET = { MELTANO_SEND_ANONYMOUS_USAGE_STATS: 'false', MELTANO_CLI_DISABLE_VERSION_CHECK: 'true', NO_COLOR: '1' };

type Invoke = (flags: readonly string[], args: readonly string[]) => Program;

/** Meltano knows a nested setting by its dotted name. */
function flattened(settings: Settings, prefix = ''): [string, Json][] {
  return Object.entries(settings).flatMap(([key, value]): [string, Json][] =>
    isMapping(value) ? flattened(value as Settings, `${prefix}${key}.`) : [[`${prefix}${key}`, value]],
  );
}

/** A variable outranks every other place where a project has a setting, and leaves nothing in its folder. */
function variablesFor(tap: string, config: Settings): Record<string, string> {
  const nameOf = (key: string): string => `${tap}_${key}`.replace(/[^a-z\d]/gi, '_').toUpperCase();
  return Object.fromEntries(
    [...Object.entries(config), ...flattened(config), ['_use_cached_catalog', false] as const].map(([key, value]) => [
      nameOf(key),
      typeof value === 'string' ? value : JSON.stringify(value),
    ]),
  );
}

export async function invoker(context: RunContext, project: string, config: Settings): Promise<Invoke> {
  const name = tapName(context);
  const folder = await context.resolvePath(project);
  const environment = textOption(context, 'environment');
  return (flags, args) => ({
    ...commonTo(context, `meltano invoke ${name}`),
    command: 'meltano',
    args: [...(environment === undefined ? [] : [`--environment=${environment}`]), 'invoke', ...flags, name, ...args],
    remedy: 'Install it with "pipx install meltano", or leave out meltano.project_dir to run the tap itself.',
    folder,
    // Meltano would otherwise take a project from a folder above.
    env: { ...QUIET, ...variablesFor(name, config), MELTANO_PROJECT_ROOT: folder },
  });
}

export async function projectTap(context: RunContext, project: string, config: Settings): Promise<Tap> {
  const name = tapName(context);
  const invoke = await invoker(context, project, config);
  // This also keeps the project's own secrets out of our logs.
  const taken = new Map(
    flattened((await context.reveal(await answerOf(context, invoke(['--dump=config'], []), 'settings'))) as Settings),
  );
  const lost = flattened(config)
    .filter(([key, value]) => value !== null && !isDeepStrictEqual(taken.get(key), value))
    .filter(([key, value]) => `${taken.get(key)}` !== `${value}` && JSON.stringify(value) !== taken.get(key));
  if (lost.length > 0)
    throw new FluidError(
      'invalid-contract',
      `Meltano does not pass ${listed(lost.map(([key]) => key))} on to ${name}. Declare each, with its kind, under the plugin's settings in meltano.yml.`,
    );
  return {
    name,
    program: (...args) => invoke([], args),
    discover: () => answerOf(context, invoke(['--dump=catalog'], []), 'catalog'),
    isSelected: true,
  };
}
