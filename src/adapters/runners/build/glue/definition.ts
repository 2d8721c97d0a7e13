// A Glue job, as a build states it.
import type { ExecutionClass, JobUpdate, WorkerType } from '@aws-sdk/client-glue';
import type { RunContext } from '../../../../api/index.js';
import { parametersOf, propertiesOf, refuse, type Settings } from '../code/settings.js';

/** These may be stated for a job that others have defined. */
const OF_A_RUN = ['default_arguments', 'extra_py_files', 'extra_jars', 'timeout', 'max_retries'];
const OF_A_JOB = [
  ...['role', 'script_location', 'command_name', 'python_version', 'glue_version', 'worker_type', 'number_of_workers'],
  ...['max_capacity', 'description', 'connections', 'security_configuration', 'execution_class'],
];
export const GLUE_KEYS = [...OF_A_JOB, ...OF_A_RUN];

/** An argument and not a tag, since tags are read by an ARN, and no call to Glue gives the account's. */
export const OWNER = '--fluid_owner';

export interface StatedJob {
  readonly name: string;
  readonly settings: Settings;
  /** The value of `OWNER` in a job that this build has created. */
  readonly owner: string;
  /** Undefined for a job that is only to be run. */
  readonly definition: JobUpdate | undefined;
  readonly arguments: Readonly<Record<string, string>>;
  readonly timeout: number | undefined;
  readonly retries: number;
}

function argumentsOf(settings: Settings): Record<string, string> {
  const stated = settings.within('default_arguments');
  const lists = ['extra_py_files', 'extra_jars'].filter((key) => settings.texts(key).length > 0);
  return Object.fromEntries([
    ...Object.keys(stated.values).map((key) => [key, stated.text(key) ?? '']),
    ...lists.map((key) => [`--${key.replaceAll('_', '-')}`, settings.texts(key).join(',')]),
  ]);
}

function definitionOf(settings: Settings, defaults: Record<string, string>): JobUpdate {
  const needed = (key: string): string =>
    settings.text(key) || refuse(`To define a Glue job, the build needs properties.${settings.nameOf(key)}.`);
  const script = needed('script_location');
  if (!script.startsWith('s3://')) refuse('The script_location of a Glue job must be an s3:// address.');
  const command = settings.text('command_name') ?? 'glueetl';
  if (command === 'gluestreaming') refuse('A gluestreaming job never ends, so what it writes could not be audited.');
  const connections = settings.texts('connections');
  // Glue judges these words, and knows new ones before its SDK does.
  return {
    Role: needed('role'),
    Description: settings.text('description'),
    Command: { Name: command, ScriptLocation: script, PythonVersion: settings.text('python_version') },
    DefaultArguments: defaults,
    Connections: connections.length > 0 ? { Connections: connections } : undefined,
    // In YAML, 4.0 without quotes is the number 4.
    GlueVersion: settings.text('glue_version')?.replace(/^\d+$/, '$&.0'),
    WorkerType: settings.text('worker_type') as WorkerType | undefined,
    NumberOfWorkers: settings.number('number_of_workers'),
    MaxCapacity: settings.number('max_capacity'),
    Timeout: settings.number('timeout'),
    // A retry of Glue's own would write after the run had been recorded as failed, so the retries are ours.
    MaxRetries: 0,
    SecurityConfiguration: settings.text('security_configuration'),
    ExecutionClass: settings.text('execution_class') as ExecutionClass | undefined,
  };
}

export function jobOf(context: RunContext): StatedJob {
  const { code, product, build, environment } = context;
  if (code?.text !== undefined)
    refuse(
      'Glue runs a script that is on S3. Upload the code, and name it as script_location in a hybrid-reference build.',
    );
  const properties = propertiesOf(context);
  const settings = properties.text('job_name') === undefined ? parametersOf(context) : properties;
  const name = properties.text('job_name') ?? properties.text('model');
  if (!name) refuse(`${build} needs the name of its Glue job, as properties.model.`);
  const owner = [product, build, environment ?? []].flat().join('/');
  const stated = argumentsOf(settings);
  const isDefined = OF_A_JOB.some((key) => Object.hasOwn(settings.values, key));
  return {
    name,
    settings,
    owner,
    definition: isDefined ? definitionOf(settings, { ...stated, [OWNER]: owner }) : undefined,
    arguments: stated,
    timeout: settings.number('timeout'),
    retries: settings.number('max_retries') ?? 0,
  };
}
