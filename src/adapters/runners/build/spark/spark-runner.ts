// The engine `spark`, for all but embedded SQL: an application that `spark-submit` runs, with its driver on this machine.
import { isAbsolute } from 'node:path';
import type { EndedProgram, RunContext, Runner } from '../../../../api/index.js';
import { codeRunner, type Launch } from '../code/code-runner.js';
import { folderOf } from '../code/repository.js';
import { parametersOf, reportOthers } from '../code/settings.js';
import { type Handover, type Named, variablesOf } from '../code/variables.js';
import { applicationOf } from './application.js';
import { throughFolder } from './shared-folder.js';
import { SPARK_KEYS, sparkProgram, submissionOf, submitOptions } from './submission.js';

/** A bare path would be one of the cluster's default file system. Hadoop decodes no escapes, so there are none. */
const forHadoop = ([name, place]: Named): Named => [
  name,
  isAbsolute(place) ? `file://${place}` : place.replace(/^s3:/, 's3a:'),
];

async function find(context: RunContext): Promise<Launch> {
  const folder = await folderOf(context);
  const submission = submissionOf(context);
  const application = await applicationOf(context, folder, submission);
  const own = parametersOf(context).texts('args');
  const shared = submission.settings.text('shared_folder');

  async function submit({ inputs, outputs, ...rest }: Handover): Promise<EndedProgram> {
    const program = await sparkProgram(context, 'spark-submit', submission.isLocal);
    const env = {
      ...program.env,
      ...variablesOf(context, { ...rest, inputs: inputs.map(forHadoop), outputs: outputs.map(forHadoop) }),
      FLUID_SPARK_LANDS: context.writesInPlace ? '' : '1',
    };
    const args = [...(await submitOptions(context, submission)), ...(await application.prepare()), ...own];
    return context.runToEnd({ ...program, args, env, folder, label: 'spark-submit' }, { logsOutput: true });
  }

  return {
    origin: application.origin,
    start(handover) {
      reportOthers(context, submission.settings, SPARK_KEYS);
      return shared === undefined ? submit(handover) : throughFolder(context, shared, handover, submit);
    },
  };
}

/** It waits so that a stopped run takes its copies out of the shared folder. */
export const sparkRunner: Runner = { ...codeRunner('spark', ['args', 'spark'], find), stopMilliseconds: 20_000 };
