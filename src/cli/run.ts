// `run`, and `check --changed-since`.
import {
  checkSelection,
  type RunSelectionOptions,
  type RunTableOptions,
  runContract,
  runSelection,
  runTable,
} from '../app/registry/run.js';
import { FluidError } from '../core/diagnostics/errors.js';
import type { TableOutcome } from '../core/model/tables.js';
import { renderGithub } from '../report/github.js';
import { renderJson } from '../report/json.js';
import { outcomeLine, renderSelection } from '../report/selection.js';
import { renderText } from '../report/text.js';
import type { CheckFlags } from './check.js';
import type { Host } from './host.js';
import { printRuns } from './landing.js';
import { planOutput, protectInputs } from './output.js';
import { withProgress } from './progress.js';

type RunFlags = RunTableOptions &
  RunSelectionOptions & { readonly table?: string; readonly all?: boolean; readonly json?: boolean };

function refuseFlags<Flags extends object>(flags: Flags, keys: readonly (keyof Flags & string)[], why: string): void {
  const given = keys.find((key) => flags[key] !== undefined);
  if (given)
    throw new FluidError('usage', `--${given.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)} ${why}`);
}

const telling =
  ({ stderr }: Host) =>
  (outcome: TableOutcome): void => {
    stderr.stream.write(`${outcomeLine(outcome)}\n`);
  };

export async function runRun(path: string | undefined, flags: RunFlags, host: Host): Promise<number> {
  const { table, json } = flags;
  const { signal, stdout } = host;
  const colour = host.allowsColour && stdout.isInteractive;
  const services = await host.services();
  const target = path ?? table;
  if (target === undefined) {
    refuseFlags(
      flags,
      ['source', 'outputGood', 'outputBad', 'contractVersion'],
      'is for one contract. Name it, or give --table.',
    );
    if (!flags.all && (flags.domain ?? flags.layer ?? flags.changedSince) === undefined)
      throw new FluidError(
        'usage',
        'Say what to run: a contract, --table, --domain, --layer, --changed-since or --all.',
      );
    const result = await runSelection({ ...flags, signal, onOutcome: telling(host) }, services);
    stdout.stream.write(json ? renderJson(result) : renderSelection(result, colour));
    return result.exitCode;
  }
  refuseFlags(flags, ['all', 'changedSince'], 'picks several contracts, so it does not go with one that is named.');
  if (path !== undefined)
    refuseFlags(flags, ['table', 'domain', 'layer', 'contractVersion'], "does not go with a contract's path.");
  const result = await withProgress(
    host.stderr,
    (onProgress) => (path === undefined ? runTable : runContract)(target, { ...flags, signal, onProgress }, services),
    'landing',
  );
  if ('runs' in result) return printRuns(result, json, host);
  stdout.stream.write(json ? renderJson(result) : renderText(result, colour));
  return result.exitCode;
}

export async function runChangedChecks(
  path = '.',
  data: readonly string[],
  flags: CheckFlags,
  host: Host,
): Promise<number> {
  const { nullValue, json, format, output: file, ...options } = flags;
  refuseFlags(flags, ['dataset', 'rejects'], 'is for one contract, so it does not go with --changed-since.');
  if (data.length > 0)
    throw new FluidError('usage', '--changed-since checks each contract where it lies, so it takes no data.');
  if (!['text', 'json', 'github'].includes(format ?? 'text'))
    throw new FluidError('usage', '--changed-since reports as text, json or github.');
  const output = planOutput({ json, format, output: file }, [[/\.json$/i, 'json']]);
  const services = await host.services();
  const { files } = services;
  const where = (await files.kindOf(path)) === 'file' ? { root: files.beside(path, '.'), only: path } : { root: path };
  const result = await checkSelection(
    { ...options, ...where, nullValues: nullValue, signal: host.signal, onOutcome: telling(host) },
    services,
  );
  await protectInputs(
    file,
    result.contracts.map((each) => each.path),
    services,
  );
  const annotations = (): string => result.contracts.map(({ check }) => (check ? renderGithub(check) : '')).join('');
  await output.deliver(
    (chosen, colour) =>
      chosen === 'json'
        ? renderJson(result)
        : (chosen === 'github' ? annotations() : '') + renderSelection(result, colour),
    host,
    services,
  );
  return result.exitCode;
}
