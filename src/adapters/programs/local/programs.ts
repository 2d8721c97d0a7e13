// Other programs, each in a process group of its own, so that what it starts ends with it.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync } from 'node:fs';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import type { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { setTimeout as pause } from 'node:timers/promises';
import type { Programs, StartedProgram } from '../../../api/programs.js';
import type { Program } from '../../../api/tools.js';
import { FluidError, interrupted } from '../../../core/diagnostics/errors.js';
import { systemCode } from '../../../core/diagnostics/system-errors.js';

const GRACE_MILLISECONDS = 5000;
const QUIET_MILLISECONDS = 1000;
const CLEANUP_MILLISECONDS = 30_000;
const MAX_LINE_MEGABYTES = 256;
const MAX_LOG_LINE_BYTES = 1 << 20;
const LINE_FEED = 10;
const HAS_GROUPS = process.platform !== 'win32';

/**
 * It reads a group's id, and then waits for a second line. If its input ends first we were killed, and it ends the group
 * and removes the private folder, which is `$0`. Either way it then runs its arguments.
 */
const WATCHDOG = `read -r group
read -r _ || { kill -s TERM -- "-$group" && sleep 1 && kill -s KILL -- "-$group"; rm -rf -- "$0"; }
"$@"`;

async function* inWholeLines(stream: Readable, limit: number, overflow: () => void): AsyncIterable<Buffer> {
  let held: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream as AsyncIterable<Buffer>) {
    const end = chunk.lastIndexOf(LINE_FEED) + 1;
    if (end > 0) {
      yield Buffer.concat([...held, chunk.subarray(0, end)]);
      [held, size] = [[], 0];
    }
    size += chunk.length - end;
    if (size > limit) overflow();
    else if (end < chunk.length) held.push(chunk.subarray(end));
  }
  if (held.length > 0) yield Buffer.concat([...held, Buffer.of(LINE_FEED)]);
}

/** False if no process of the group is left. */
function signalGroup(child: ChildProcess, signal: NodeJS.Signals | 0): boolean {
  if (!HAS_GROUPS || child.pid === undefined) return child.kill(signal);
  try {
    return process.kill(-child.pid, signal);
  } catch {
    return false;
  }
}

function notStarted({ command, folder, remedy }: Program, cause: unknown): FluidError {
  if (folder !== undefined && !existsSync(folder))
    return new FluidError('file-not-found', `There is no folder ${folder} to run ${command} in.`);
  const code = systemCode(cause);
  const why =
    code === 'ENOENT'
      ? `was not found${/[/\\]/.test(command) ? '' : ' on PATH'}.`
      : code === 'EACCES'
        ? 'is not executable.'
        : `could not be started (${code}).`;
  return new FluidError('missing-program', `The program ${command} ${why} ${remedy ?? ''}`.trim(), { cause });
}

async function start(program: Program, own: string, onErrorLine: (line: string) => void): Promise<StartedProgram> {
  const { command, args, folder: cwd, env, input, cleanup = [], label = command } = program;
  const launch = async () => {
    const started = spawn(command, args, { cwd, env, detached: HAS_GROUPS });
    await once(started, 'spawn');
    return started;
  };
  const watchdog = HAS_GROUPS
    ? spawn('/bin/sh', ['-c', WATCHDOG, own, ...cleanup], {
        env: { PATH: '/usr/bin:/bin', ...env },
        detached: true,
        stdio: ['pipe', 'ignore', 'ignore'],
      })
    : undefined;
  const watched = watchdog && once(watchdog, 'exit').catch(() => {});
  watchdog?.stdin.on('error', () => {});
  const child = await launch().catch((cause: unknown) => {
    watchdog?.kill('SIGKILL');
    throw notStarted(program, cause);
  });
  watchdog?.stdin.write(`${child.pid}\n`);
  // A program need not read its input.
  child.stdin.on('error', () => {}).end(input);

  const exited = once(child, 'exit').then(([code, signal]): number | string => code ?? signal);
  const heard = (async () => {
    for await (const lines of inWholeLines(child.stderr, MAX_LOG_LINE_BYTES, () => {}))
      for (const line of lines.toString().split(/\r?\n|\r/)) onErrorLine(line);
  })().catch(() => {});
  const output = inWholeLines(child.stdout, MAX_LINE_MEGABYTES << 20, () => {
    throw new FluidError('limit-exceeded', `${label} printed a line of over ${MAX_LINE_MEGABYTES} MB.`);
  });
  const atMost = (milliseconds: number, work: unknown): Promise<unknown> =>
    Promise.race([work, pause(milliseconds, undefined, { ref: false })]);

  let ending: Promise<void> | undefined;
  async function endGroup(): Promise<void> {
    if (signalGroup(child, 'SIGTERM')) await atMost(GRACE_MILLISECONDS, exited);
    signalGroup(child, 'SIGKILL');
    await exited;
    // A process that has left the group may hold the pipe for ever.
    await atMost(GRACE_MILLISECONDS, heard);
  }
  let stopping: Promise<void> | undefined;
  function endOnce(): Promise<void> {
    ending ??= endGroup();
    return ending;
  }
  async function stop(): Promise<void> {
    await endOnce();
    for (const stream of [child.stdout, child.stderr]) stream.destroy();
    watchdog?.stdin.end('\n');
    await atMost(CLEANUP_MILLISECONDS, watched);
    if (watchdog) signalGroup(watchdog, 'SIGKILL');
  }
  // Node throws away what a child has printed if nothing listens when it exits.
  child.stdout.on('readable', () => {}).on('error', () => {});
  const closed = Promise.all([heard, new Promise((resolve) => child.stdout.once('close', resolve))]);
  /** Waits for a moment, and says whether output has come in it or is yet to be read. */
  async function isPrinting(): Promise<boolean> {
    const stdout = child.stdout as Socket;
    const before = stdout.bytesRead;
    await atMost(QUIET_MILLISECONDS, closed);
    return !stdout.destroyed && (stdout.bytesRead > before || stdout.readableLength > 0);
  }
  /** A process that has left the group may hold the pipe for ever. */
  async function endOutput(): Promise<void> {
    while (await isPrinting());
    if (!child.stdout.destroyed) child.stdout.push(null);
  }
  return {
    output,
    ended: exited.then(async (outcome) => {
      // A filter that it printed through, such as tee, still holds the last lines.
      for (let waited = 0; waited < GRACE_MILLISECONDS && (await isPrinting()); ) waited += QUIET_MILLISECONDS;
      await endOnce();
      void endOutput();
      return outcome;
    }),
    stop: () => (stopping ??= stop()),
  };
}

export function openPrograms(): Programs {
  const started: Promise<StartedProgram>[] = [];
  let folder: string | undefined;
  let isClosed = false;
  function ownFolder(): string {
    if (isClosed) throw interrupted();
    folder ??= mkdtempSync(join(tmpdir(), 'fluid-private-'));
    return folder;
  }
  return {
    async start(program, onErrorLine) {
      const starting = start(program, ownFolder(), onErrorLine);
      started.push(starting);
      return starting;
    },
    async privateFile(name, text) {
      const path = join(await mkdtemp(join(ownFolder(), 'file-')), name);
      await writeFile(path, text, { mode: 0o600 });
      return path;
    },
    async close() {
      isClosed = true;
      await Promise.allSettled(started.map(async (starting) => (await starting).stop()));
      if (folder !== undefined) await rm(folder, { recursive: true, force: true });
    },
  };
}
