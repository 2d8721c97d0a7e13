// `cursor`, `dlq`, `runs replay` and `teardown`.

import type { RunOptions } from '../app/apply/job.js';
import { setCursor, showCursors } from '../app/operate/cursors.js';
import { type DlqListOptions, listDlq } from '../app/operate/dlq.js';
import { type DlqReplayOptions, replayDlq } from '../app/operate/dlq-replay.js';
import type { StreamOptions } from '../app/operate/open-product.js';
import { replayRun } from '../app/operate/replay-run.js';
import { type TeardownOptions, teardown } from '../app/operate/teardown.js';
import { FluidError } from '../core/diagnostics/errors.js';
import { renderJson } from '../report/json.js';
import { renderCursors, renderDlq } from '../report/operate.js';
import { printable } from '../report/summary.js';
import type { Host } from './host.js';
import { printRuns, reportRuns } from './landing.js';

type Flags<Options> = Options & { readonly json?: boolean };

export async function runReplay(
  product: string,
  { json, runId, ...options }: Flags<RunOptions & { runId: string }>,
  host: Host,
): Promise<number> {
  return reportRuns(json, host, async (live) =>
    replayRun(product, runId, { ...options, ...live }, await host.services()),
  );
}

export async function runTeardown(
  product: string,
  { json, ...options }: Flags<TeardownOptions>,
  host: Host,
): Promise<number> {
  const result = await teardown(product, { ...options, signal: host.signal }, await host.services());
  const lines = result.removed.map((thing) => `Removed ${printable(thing)}.\n`).join('');
  if (!json) host.stdout.stream.write(lines || (result.exitCode === 0 ? 'Nothing was left to remove.\n' : ''));
  if (!json && result.exitCode === 0)
    for (const warning of result.runs.flatMap(({ warnings }) => warnings))
      host.stderr.stream.write(`warning: ${printable(warning)}\n`);
  return json || result.exitCode !== 0 ? printRuns(result, json, host) : 0;
}

export async function runCursorShow(
  product: string,
  { json, ...options }: Flags<StreamOptions>,
  host: Host,
): Promise<number> {
  const cursors = await showCursors(product, { ...options, signal: host.signal }, await host.services());
  host.stdout.stream.write(json ? renderJson(cursors) : renderCursors(cursors));
  return 0;
}

export async function runCursorSet(
  product: string,
  written: string | undefined,
  flags: Flags<StreamOptions & { value?: string; clear?: boolean }>,
  host: Host,
): Promise<number> {
  const { json, value, clear, ...options } = flags;
  if ([written, value, clear].filter((each) => each !== undefined).length !== 1)
    throw new FluidError('usage', 'Give the cursor one value, or --clear.');
  return reportRuns(json, host, async (live) =>
    setCursor(product, written ?? value ?? null, { ...options, ...live }, await host.services()),
  );
}

export async function runDlqList(
  product: string,
  { json, ...options }: Flags<DlqListOptions>,
  host: Host,
): Promise<number> {
  const onWarning = (message: string) => host.stderr.stream.write(`warning: ${printable(message)}\n`);
  const entries = await listDlq(product, { ...options, onWarning, signal: host.signal }, await host.services());
  host.stdout.stream.write(json ? renderJson(entries) : renderDlq(entries));
  return 0;
}

export async function runDlqReplay(
  product: string,
  { json, ...options }: Flags<DlqReplayOptions>,
  host: Host,
): Promise<number> {
  return reportRuns(json, host, async (live) => replayDlq(product, { ...options, ...live }, await host.services()));
}
