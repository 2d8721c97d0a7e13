import type { Engine } from '../../../api/engine.js';
import type { Sink, SinkContext, TableTarget } from '../../../api/sink.js';
import { FluidError } from '../../../core/diagnostics/errors.js';
import { survey } from './catalog.js';

/** A table of Spark's is written only by SQL that runs there, so its sink can only say what it holds. */
export function openSparkSink(
  { address, candidates }: Extract<TableTarget, { kind: 'spark' }>,
  { label }: SinkContext,
  connect: () => Promise<Engine>,
): Sink {
  const refuse = async (): Promise<never> => {
    throw new FluidError(
      'unsupported-source',
      `${label} is a table of Spark's, which only a SQL build that reads no file can write. Land these rows in files or in Iceberg.`,
    );
  };
  return {
    async inspect() {
      const engine = await connect();
      const { held } = await survey({ engine, catalog: address.catalog }, candidates, label).finally(() =>
        engine.close(),
      );
      const columns = held?.columns.map(({ name, storage }) => ({ name, storage }));
      return { exists: held !== undefined, hasRows: held?.hasRows ?? false, commit: held?.commit, columns };
    },
    held: refuse,
    stage: refuse,
    close: async () => undefined,
  };
}
