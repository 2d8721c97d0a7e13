import type { PostgresLink } from '../../../api/postgres.js';
import type { Change, Draft, Sink, SinkContext, TableTarget } from '../../../api/sink.js';
import type { Commit } from '../../../core/model/commit.js';
import { sql } from '../../../core/sql/sql.js';
import { columnsOf, cutName, lastCommit, locate, type Place } from './catalog.js';
import { asLanded } from './conversion.js';
import { addIndexes, fill, STAGED } from './fill.js';
import { claim, conclude, explain } from './transaction.js';
import { fetchRows, pack, unpack } from './transfer.js';
import { filterFor } from './wanted.js';

/** Each piece of work has a connection of its own, so none idles through a long read, and closing it undoes a draft. */
export function openPostgresSink(
  target: TableTarget,
  context: SinkContext,
  connect: () => Promise<PostgresLink>,
): Sink {
  const { bench, label, declared } = context;
  const fail = (error: unknown): Promise<never> => Promise.reject(explain(error, label));
  let seen: { readonly commit: Commit | undefined } | undefined;
  let drafting: PostgresLink | undefined;

  async function reading<T>(
    kind: 'snapshot' | 'write',
    work: (link: PostgresLink, place: Place) => Promise<T>,
  ): Promise<T> {
    const link = await connect();
    try {
      await link.begin(kind);
      return await work(link, await locate(link, target.candidates, label));
    } catch (error) {
      throw explain(error, label);
    } finally {
      await link.close();
    }
  }

  /** A name that the server has cut is given whole again. */
  const wholeName = (own: string): string =>
    [...declared, ...(seen?.commit?.columns ?? []).map((column) => column.name)].find(
      (each) => cutName(each) === own,
    ) ?? own;

  function draftOf(
    link: PostgresLink,
    place: Place,
    names: readonly string[],
    size: Pick<Draft, 'count' | 'bytes'>,
  ): Draft {
    return {
      ...size,
      async merged() {
        const columns = [...new Set([...declared, ...names])];
        const request = { kind: 'table', candidates: [place], names: [label], columns, settings: {} } as const;
        const [source] = await link.engine.open([request]);
        if (source === undefined || 'missing' in source) throw new TypeError(`The draft of ${label} has no table.`);
        return { engine: link.engine, source };
      },
      async publish(commit) {
        await conclude(link, place, commit).catch(fail);
        seen = { commit };
      },
      discard: () => link.close(),
    };
  }

  async function stage(change: Change): Promise<Draft> {
    const keyColumns = change.key.flatMap((key) => change.columns.filter(({ name }) => name === key));
    const parcel = await pack(change.columns, change.rows, context);
    const removes = change.removes?.count ? await pack(keyColumns, change.removes.keys, context) : undefined;
    const link = await connect();
    drafting = link;
    const { place, last } = await claim(link, target.candidates, seen && { id: seen.commit?.id }, label);
    const count = await unpack(link, place.exists ? STAGED : place.relation, parcel);
    if (place.exists) await fill(link, { table: place.relation, count, change, removes, last, label });
    else await addIndexes(link, place.relation, change);
    const names = change.columns.map(({ name }) => name);
    return draftOf(link, place, names, { count, bytes: parcel.bytes });
  }

  return {
    inspect: () =>
      reading('snapshot', async (link, place) => {
        const last = await lastCommit(link, place, label);
        seen = last;
        const held = place.exists ? await columnsOf(link, place.relation) : undefined;
        const columns = held?.map(({ name, storage }) => ({ name: wholeName(name), storage }));
        return { ...last, exists: place.exists, columns };
      }),

    held: (wanted) =>
      // Keys go into a temporary table.
      reading(wanted.is === 'keyed' ? 'write' : 'snapshot', async (link, place) => {
        const { hasRows, commit } = await lastCommit(link, place, label);
        if (!hasRows) return undefined;
        const held = await columnsOf(link, place.relation);
        const rows = sql`(SELECT * FROM ${place.relation} WHERE ${await filterFor(link, wanted, held, context)}) AS held`;
        const { columns, from } = await asLanded(link, rows, held, commit?.columns ?? []);
        const names = columns.map(({ name }) => wholeName(name));
        return bench.sourceOf(await fetchRows(link, bench, { columns, from, names }), label, declared);
      }),

    stage: (change) =>
      stage(change).catch(async (error: unknown) => {
        await drafting?.close();
        return fail(error);
      }),

    close: async () => drafting?.close(),
  };
}
