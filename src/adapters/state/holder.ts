// Who holds a lock, and whether that process is known to be dead.
import { createHash } from 'node:crypto';
import { readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { kill, pid, platform } from 'node:process';
import { systemCode } from '../../core/diagnostics/system-errors.js';

export interface Holder {
  readonly run: string;
  readonly host: string;
  readonly pid: number;
  /** What processes share if a process id means the same to them; null where that cannot be told. */
  readonly space: string | null;
  /** When the process started, by Linux's count, since an id is used again. */
  readonly started: string | null;
}

function orNull(read: () => string): string | null {
  try {
    return read();
  } catch (error) {
    if (systemCode(error) === undefined) throw error;
    return null;
  }
}

/** Containers may share a host's name and not its processes. */
function processSpace(): string | null {
  if (platform !== 'linux') return `${platform} ${hostname()}`;
  return orNull(
    () => `${readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim()} ${readlinkSync('/proc/self/ns/pid')}`,
  );
}

function statusOf(
  id: number,
): { readonly state: string | undefined; readonly started: string | undefined } | undefined {
  const text = orNull(() => readFileSync(`/proc/${id}/stat`, 'utf8'));
  // The program's name comes before these, in brackets, and may hold anything.
  const fields = text?.slice(text.lastIndexOf(')') + 2).split(' ');
  return fields && { state: fields[0], started: fields[19] };
}

export function thisHolder(run: string): Holder {
  return { run, host: hostname(), pid, space: processSpace(), started: statusOf(pid)?.started ?? null };
}

export function isGone(holder: Pick<Holder, 'pid' | 'space' | 'started'>): boolean {
  if (holder.space === null || holder.space !== processSpace()) return false;
  const status = statusOf(holder.pid);
  if (status !== undefined) return status.state === 'Z' || status.started !== holder.started;
  try {
    return !kill(holder.pid, 0);
  } catch (error) {
    return systemCode(error) === 'ESRCH';
  }
}

const markOf = (space: string | null): string => createHash('sha256').update(`${space}`).digest('hex').slice(0, 12);

/** This process, in a few characters that are fit for a file's name. */
export function ownMark(): string {
  return [markOf(processSpace()), pid, statusOf(pid)?.started ?? ''].join('_');
}

/** Whether a text is the mark of a process that is known to be dead. */
export function isMarkOfDead(mark: string): boolean {
  const space = processSpace();
  const [, where, id, started] = /^(\w{12})_([1-9]\d{0,8})_(\d*)$/.exec(mark) ?? [];
  return where === markOf(space) && isGone({ space, pid: Number(id), started: started || null });
}
