import type { RunContext, Runner, RunResult } from '../../../api/runner.js';
import { suggest } from '../../../core/diagnostics/closest.js';
import { FluidError } from '../../../core/diagnostics/errors.js';
import { fileSource } from './file-source.js';
import type { SourceKind } from './source.js';

/** Reads files and databases. Their types are the contract's, so nothing is sniffed. */
export function createDuckDbRunner(): Runner {
  const kinds = new Map<string, () => Promise<SourceKind>>([
    ...['filesystem', 'file', 'local', 's3'].map((kind) => [kind, async () => fileSource] as const),
  ]);

  function kindOf({ source }: RunContext): Promise<SourceKind> {
    const load = kinds.get(source.kind.toLowerCase());
    if (load) return load();
    throw new FluidError(
      'unsupported-source',
      `The duckdb engine cannot read a source of the kind "${source.kind}". ${suggest(source.kind, [...kinds.keys()])}`,
    );
  }

  async function run(context: RunContext): Promise<RunResult> {
    const kind = await kindOf(context);
    for (const stream of context.streams) {
      const { rows, checkpoint } = await kind.read(context, stream);
      await context.land(stream.name, { ...rows, isWhole: true }, checkpoint);
    }
    return { runId: context.runId, state: 'succeeded' };
  }

  return {
    name: 'duckdb',
    declaredCapabilities: [
      'full_refresh',
      'incremental_append',
      'incremental_dedup',
      'incremental_merge',
      'at_most_once',
      'at_least_once',
      'exactly_once',
      'schema_discovery',
      'schema_evolution',
      'dlp_scan',
    ],
    declaredModes: ['embedded'],
    async plan(context) {
      const kind = await kindOf(context);
      return {
        reads: context.streams.map((stream) => ({ stream: stream.name, from: kind.describe(context, stream) })),
      };
    },
    run,
    replay: run,
    async fingerprint(context) {
      const kind = await kindOf(context);
      const entries = [];
      for (const stream of context.streams) entries.push([stream.name, await kind.fields(context, stream)] as const);
      return Object.fromEntries(entries);
    },
  };
}
