// How `spark-submit` is called, by the settings under `spark`.
import { join } from 'node:path';
import type { Json, Program, RunContext } from '../../../../api/index.js';
import { programAt } from '../code/repository.js';
import { parametersOf, refuse, type Settings } from '../code/settings.js';

export const SPARK_KEYS = ['master', 'class', 'conf', 'jars', 'packages', 'py_files', 'shared_folder'];

const LISTS = { jars: '--jars', packages: '--packages', py_files: '--py-files' };

export interface Submission {
  readonly settings: Settings;
  /** Undefined leaves it to the installation's defaults. */
  readonly master: string | undefined;
  /** Whether every executor is known to see this machine's files. */
  readonly isLocal: boolean;
}

export function submissionOf(context: RunContext): Submission {
  const settings = parametersOf(context).within('spark');
  const conf = settings.within('conf');
  for (const key of Object.keys(LISTS)) settings.texts(key);
  const unstated = context.writesInPlace ? undefined : 'local[*]';
  const master = settings.text('master') ?? conf.text('spark.master') ?? unstated;
  if ((conf.text('spark.submit.deployMode') ?? 'client') !== 'client')
    refuse(
      'The driver has to run on this machine, where it can be watched and stopped. Leave spark.submit.deployMode out.',
    );
  const isLocal = /^local(\[|-cluster\[|$)/.test(master ?? '');
  // An executor would write to its own disk, and its rows would be missing without an error.
  if (!isLocal && !context.writesInPlace && settings.text('shared_folder') === undefined)
    refuse(
      `A cluster cannot hand its rows to this machine. Name a folder that both have as ${settings.nameOf('shared_folder')}, or add the label "writes: in-place".`,
    );
  return { settings, master, isLocal };
}

/** A program of Spark's `bin`. */
export async function sparkProgram(
  context: RunContext,
  name: string,
  isLocal: boolean,
): Promise<Omit<Program, 'args'>> {
  const { variable } = context;
  const home = variable('SPARK_HOME');
  const python = isLocal ? 'PYSPARK_PYTHON' : 'PYSPARK_DRIVER_PYTHON';
  const named = variable(python) ?? variable('PYSPARK_PYTHON') ?? variable('FLUID_PYTHON');
  return {
    command: home === undefined ? name : join(home, 'bin', name),
    remedy: 'Install Java 17 and Spark 4, as with: python3 -m pip install pyspark. Or name its folder in SPARK_HOME.',
    // SPARK_REMOTE says where tables are checked, and spark-submit takes no master beside it.
    env: {
      SPARK_REMOTE: undefined,
      [python]: named && (await programAt(context, named)),
    },
  };
}

/** As `java.util.Properties` reads it. */
function escaped(text: string): string {
  return text.replace(/[^\w./,@-]/g, (each) => `\\u${each.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** The contract's `conf` may hold secrets, so it goes in a private file. */
async function confOptions(context: RunContext, conf: Settings): Promise<string[]> {
  const defaults = {
    'spark.app.name': `${context.product}.${context.build}`,
    'spark.log.level': 'WARN',
    'spark.sql.session.timeZone': 'UTC',
    // The default, INT96, does not say that it is an instant.
    ...(!context.writesInPlace && { 'spark.sql.parquet.outputTimestampType': 'TIMESTAMP_MICROS' }),
  };
  const ours = Object.entries(defaults)
    .filter(([key]) => !Object.hasOwn(conf.values, key))
    .flatMap(([key, value]) => ['--conf', `${key}=${value}`]);
  const lines = Object.entries((await context.reveal(conf.values)) as Record<string, Json>).map(([key, value]) =>
    typeof value === 'object'
      ? refuse(`properties.${conf.nameOf(key)} must be one value, or a secretRef.`)
      : `${escaped(key)}=${escaped(String(value))}\n`,
  );
  if (lines.length === 0) return ours;
  return [
    ...ours,
    '--load-spark-defaults',
    '--properties-file',
    await context.privateFile('spark.conf', lines.join('')),
  ];
}

/** The arguments that come before the application's own. */
export async function submitOptions(context: RunContext, { settings, master }: Submission): Promise<string[]> {
  const lists = Object.entries(LISTS).flatMap(([key, flag]) =>
    settings.texts(key).length > 0 ? [flag, settings.texts(key).join(',')] : [],
  );
  return [
    ...(master === undefined ? [] : ['--master', master]),
    ...['--deploy-mode', 'client'],
    ...lists,
    ...(await confOptions(context, settings.within('conf'))),
  ];
}
