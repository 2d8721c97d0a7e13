import type { Engine } from '../../../api/engine.js';
import type { Sink, SinkContext, TableTarget } from '../../../api/sink.js';
import { FluidError } from '../../../core/diagnostics/errors.js';
import { type Place, rename, retired, type Spark, survey } from './catalog.js';

/** A table of Spark's is written only by SQL that runs there, so its sink can only say what it holds. */
export function openSparkSink(
  { address, candidates }: Extract<TableTarget, { kind: 'spark' }>,
  { label }: SinkContext,
  connect: () => Promise<Engine>,
): Sink {
  async function withPlace<T>(work: (place: Place, spark: Spark) => Promise<T>): Promise<T> {
    const spark = { engine: await connect(), catalog: address.catalog };
    try {
      return await work(await survey(spark, candidates, label), spark);
    } finally {
      await spark.engine.close();
    }
  }
  const refuse = (verb: string, advice: string) => async (): Promise<never> => {
    throw new FluidError(
      'unsupported-source',
      `${label} is a table of Spark's, which only a SQL build that runs there can ${verb}. ${advice}`,
    );
  };
  return {
    recover: () =>
      withPlace(async ({ table, held }, spark) => {
        if (held?.isRetired) await rename(spark, retired(table), table);
      }),
    inspect: () =>
      withPlace(async ({ held }) => {
        const columns = held?.columns.map(({ name, storage }) => ({ name, storage }));
        return { exists: held !== undefined, hasRows: held?.hasRows ?? false, commit: held?.commit, columns };
      }),
    held: refuse('read', "Bind this build's outputs to that catalog too, and let it read no file."),
    stage: refuse('write', 'Such a build reads no file. Land these rows in files or in Iceberg.'),
    close: async () => undefined,
  };
}
