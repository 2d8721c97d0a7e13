// What the kinds of dlt source have in common.
import { FluidError, type Json, type RunContext, type RunPlan, type Stream } from '../../../../api/index.js';

/** JSON for the Python side. What is undefined is left out. */
export type Told = Readonly<Record<string, unknown>>;

export interface Prepared {
  readonly settings: Told;
  forStream(stream: Stream): Told | Promise<Told>;
}

export interface DltSource {
  /** Its file in fluid_dlt. */
  readonly name: 'tables' | 'files' | 'rest' | 'module';
  /** The keys of the `dlt` block that only it acts on. */
  readonly options: readonly string[];
  /** It contacts nothing, and throws if the contract cannot work. */
  describe(context: RunContext, stream: Stream): Promise<Omit<RunPlan['reads'][number], 'stream'>>;
  prepare(context: RunContext, connection: Connection): Promise<Prepared>;
}

export type Connection = Awaited<ReturnType<RunContext['source']['connection']>>;

export const STREAM_PLACEHOLDER = /\{stream\}/g;

export function refuse(message: string): never {
  throw new FluidError('invalid-contract', message);
}

/** The first of some keys that holds one value. */
export function firstText(settings: Readonly<Record<string, Json>>, ...keys: readonly string[]): string | undefined {
  const value = keys.map((key) => settings[key]).find((each) => each !== undefined && each !== null && each !== '');
  return typeof value === 'object' ? refuse(`connection.${keys[0]} must be one value.`) : value?.toString();
}

/** The keys that the contract itself has, and not a secret's other fields. */
export function statedKeys({ source }: RunContext, { settings }: Connection): string[] {
  return Object.keys(settings).filter((key) => key in source.written || typeof settings[key] === 'object');
}

export function reportOtherKeys(context: RunContext, connection: Connection, known: readonly string[]): void {
  for (const key of statedKeys(context, connection).filter((each) => !known.includes(each)))
    context.report(`source.connection.${key}`, `With dlt, a source of this kind has ${known.join(', ')}.`);
}

/** An address without its login and its query, which may hold a signature. */
export function shownAddress(written: string): string {
  return written.replace(/(?<=:\/\/)[^/]*@/, '').replace(/(?<=^(?:https?|sftp):.*)\?.*$/is, '');
}
