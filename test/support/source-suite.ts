// What holds for a table of any database, as `apply` reads it.
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { glob } from 'tinyglobby';
import { expect, it, onTestFinished } from 'vitest';
import { fluidCli } from './command.js';
import { AT, acquisition, counts, ID, KEY, localAt, NOTE, site } from './landing.js';

let tables = 0;
const newTable = () => `t${++tables}`;

/**
 * `run` runs SQL in the source, `source` gives its kind and connection, and `types` has its names for a time with
 * microseconds and for a text whose collation ignores case.
 */
export function tableSourceSuite({ run, source, types }) {
  function table(columns, rows, contract = {}) {
    const name = newTable();
    run(`CREATE TABLE ${name} (${columns})`);
    const insert = (values) => run(`INSERT INTO ${name} VALUES ${values}`);
    if (rows) insert(rows);
    const made = acquisition({ ...contract, source: { ...source(), streams: [name], ...contract.source } });
    return { name, insert, ...site(made) };
  }
  const timed = `id BIGINT, note TEXT, at ${types.time} NULL`;

  it('replaces the rows in a full refresh, and keeps empty text, null and rows of nulls apart', async () => {
    const { name, apply, rows } = table(
      'id BIGINT, note TEXT',
      "(1, ''), (2, NULL), (NULL, NULL), (3, ' é\n\"😀'',\t')",
    );
    expect(counts(await apply())).toEqual([4, 4, 0, 0]);
    expect(await rows()).toEqual([
      ['1', ''],
      ['2', null],
      ['3', ' é\n"😀\',\t'],
      [null, null],
    ]);
    run(`DELETE FROM ${name} WHERE id IS NULL OR id > 1`);
    expect(counts(await apply())).toEqual([1, 1, 0, 0]);
    expect(await rows()).toEqual([['1', '']]);
  });

  it('appends from the cursor on, to the microsecond, and reads rows without a cursor too', async () => {
    const { apply, rows, insert } = table(
      timed,
      "(1, 'a', '2026-01-01 00:00:00'), (2, 'b', '2026-01-02 10:00:00.000002')",
      {
        mode: 'incremental_append',
        schema: [ID, NOTE, AT],
      },
    );
    expect(counts(await apply())).toEqual([2, 2, 0, 0]);
    insert("(3, 'c', '2026-01-02 10:00:00.000002'), (4, 'd', '2026-01-02 10:00:00.000003'), (5, 'e', NULL)");
    const second = await apply();
    // The first row is left in the database.
    expect(counts(second)).toEqual([4, 2, 1, 1]);
    expect(second.streams[0].cursor_after).toBe('2026-01-02T10:00:00.000003Z');
    expect((await rows('out.parquet', 'id')).flat()).toEqual(['1', '2', '3', '4']);
    expect(await apply()).toMatchObject({ state: 'succeeded', records_total: 0 });
  });

  it.each(['incremental_merge', 'incremental_dedup'])('keeps the last row of each key in %s', async (mode) => {
    const { name, apply, rows, insert } = table(
      timed,
      "(1, 'a', '2026-01-01 00:00:00'), (2, 'b', '2026-01-02 00:00:00')",
      {
        mode,
        schema: [KEY, NOTE, AT],
      },
    );
    await apply();
    run(`UPDATE ${name} SET note = 'A', at = '2026-01-03 00:00:00' WHERE id = 1`);
    insert("(3, 'old', '2026-01-03 00:00:00'), (3, 'new', '2026-01-04 00:00:00')");
    expect(counts(await apply())).toEqual([4, 2, 0, 2]);
    expect(await rows('out.parquet', 'id, note')).toEqual([
      ['1', 'A'],
      ['2', 'b'],
      ['3', 'new'],
    ]);
  });

  it('follows a cursor of 64 bits, and backfills a range of it', async () => {
    const { apply, rows, insert } = table('id BIGINT, note TEXT', "(1, 'a'), (9007199254740993, 'b')", {
      mode: 'incremental_append',
      source: { cursor_field: 'id' },
    });
    await apply();
    insert("(9007199254740992, 'behind'), (9007199254740994, 'c'), (5, 'late')");
    expect(counts(await apply())).toEqual([2, 1, 0, 1]);
    expect(counts(await apply({ from: '2', to: '6' }))).toEqual([1, 1, 0, 0]);
    expect((await rows('out.parquet', 'note')).flat()).toEqual(['a', 'b', 'c', 'late']);
  });

  it("compares a text cursor by its bytes, whatever the column's collation", async () => {
    const { apply, rows, insert } = table(`id BIGINT, note ${types.foldedText}`, "(1, 'A'), (2, 'Z''\\')", {
      mode: 'incremental_append',
      source: { cursor_field: 'note' },
    });
    await apply();
    insert("(3, 'a'), (4, 'é')");
    expect(counts(await apply())).toEqual([3, 2, 0, 1]);
    expect((await rows('out.parquet', 'id')).flat()).toEqual(['1', '2', '3', '4']);
  });

  it('reads the whole table where the cursor is held in another type than the declared one', async () => {
    const { apply, insert } = table('id TEXT, note TEXT', "('9', 'a')", {
      mode: 'incremental_append',
      source: { cursor_field: 'id' },
    });
    await apply();
    insert("('10', 'b')");
    expect(counts(await apply())).toEqual([2, 1, 0, 1]);
  });

  it('sees a new column in the catalog though the table is empty, and lands it in its type', async () => {
    const { name, apply, rows, insert } = table('id BIGINT, note TEXT', undefined, {
      schemaEvolution: { policy: 'evolve_safe' },
    });
    expect(counts(await apply())).toEqual([0, 0, 0, 0]);
    run(`ALTER TABLE ${name} ADD price DECIMAL(10,2)`);
    expect((await apply()).streams[0].schema_changes).toMatchObject([{ column: 'price', change: 'added' }]);
    insert("(1, 'a', 12.5)");
    await apply();
    expect(await rows('out.parquet', 'price, typeof(price)')).toEqual([['12.50', 'DECIMAL(10,2)']]);
  });

  it('lands each stream in its expose, and none while one is missing', async () => {
    const [first, second] = [newTable(), newTable()];
    const contract = acquisition({ source: { ...source(), streams: [first, second] } });
    const [expose] = contract.exposes;
    contract.exposes = [first, second].map((id) => ({ ...expose, exposeId: id, binding: localAt(`${id}.parquet`) }));
    contract.builds[0].outputs = [first, second];
    const { apply, rows } = site(contract);
    run(`CREATE TABLE ${first} (id BIGINT, note TEXT); INSERT INTO ${first} VALUES (1, 'a')`);
    expect(await apply()).toMatchObject({ exitCode: 2, error_code: 'unknown-name', records_total: 0 });
    run(`CREATE VIEW ${second} AS SELECT id + 1 AS id, note FROM ${first}`);
    expect(counts(await apply())).toEqual([2, 2, 0, 0]);
    expect([await rows(`${first}.parquet`), await rows(`${second}.parquet`)]).toEqual([[['1', 'a']], [['2', 'a']]]);
  });
}

/** Gives what makes a site that reads these streams. `more` is added to the connection or, with a `uri`, replaces it. */
export function readerOf({ source }) {
  return (streams, more = {}, contract = {}, variables = {}) => {
    const { kind, connection } = source();
    const read = { ...contract.source, kind, streams, connection: more.uri ? more : { ...connection, ...more } };
    return site(acquisition({ ...contract, source: read }), {}, variables);
  };
}

/**
 * What holds for a database behind a port. It has the tables `one` and `many`, with 1 and 100,000 rows of `id` and
 * `note`; the view `failing`, whose error quotes `ann@example.com`; and the user `reader`, who may read `one` with the
 * password `hush/hush`.
 */
export function serverSourceSuite(database) {
  const reading = readerOf(database);

  it('logs in by a uri or a secret, and shows no password', async () => {
    const { kind, connection } = database.source();
    const uri = (login) => `${kind}://${login}@127.0.0.1:${connection.port}/${connection.database}`;
    const variables = { KEY: 'hush/hush', GOOD: uri('reader:hush%2Fhush'), BAD: uri('reader:hush') };
    const results = [];
    for (const more of [
      { uri: '{{ env.GOOD }}' },
      { uri: uri('reader'), secretRef: 'env://KEY' },
      { user: 'reader', secretRef: 'env://KEY' },
      { uri: '{{ env.BAD }}' },
    ])
      results.push(await reading(['one'], more, {}, variables).apply());
    expect(results.map(({ exitCode }) => exitCode)).toEqual([0, 0, 0, 3]);
    expect(results.at(-1).error_code).toBe('access-denied');
    expect(JSON.stringify(results)).not.toContain('hush');
  });

  it('lands nothing when the connection drops midway', async () => {
    const { apply, cwd } = reading(['many'], {
      port: await droppingAfter(1_000_000, database.source().connection.port),
    });
    expect(await apply()).toMatchObject({ exitCode: 3, error_code: 'connection-failed', records_total: 0 });
    expect(existsSync(join(cwd, 'out.parquet'))).toBe(false);
  });

  it('shows no value on which a view fails', async () => {
    const result = await reading(['failing']).apply();
    expect(result).toMatchObject({ exitCode: 2, error: expect.stringContaining('failing') });
    expect(JSON.stringify(result)).not.toContain('ann@');
  });

  it('is read by the built command', () => {
    const { status, json } = fluidCli(reading(['many']).cwd, ['apply', 'c.yaml', '--json']);
    expect([status, counts(json())]).toEqual([0, [100_000, 100_000, 0, 0]]);
  });
}

/** Each case is `[type in the source, type in the contract, value in SQL, its text once landed]`. */
export async function expectExact(database, cases) {
  const { landed } = await landValues(
    database,
    cases.map((each) => each.slice(0, 3)),
  );
  expect(landed).toEqual([cases.map((each) => each[3])]);
}

/** Lands columns given as `[type in the source, type in the contract, ...values in SQL]`, a row for each place in those lists. */
export async function landValues({ run, source }, columns, select = 'COLUMNS(*)::VARCHAR') {
  const name = newTable();
  const height = Math.max(...columns.map((column) => column.length - 2));
  const tuples = Array.from(
    { length: height },
    (_, row) => `(${[row, ...columns.map((column) => column[row + 2] ?? 'NULL')]})`,
  );
  run(
    `CREATE TABLE ${name} (id INT, ${columns.map(([type], index) => `c${index} ${type}`)}); INSERT INTO ${name} VALUES ${tuples}`,
  );
  const schema = [ID, ...columns.map(([, type], index) => ({ name: `c${index}`, type }))];
  const place = site(acquisition({ schema, source: { ...source(), streams: [name] } }));
  const result = await place.apply();
  expect(result.error).toBeNull();
  return { ...place, result, landed: (await place.rows('out.parquet', select)).map(([, ...values]) => values) };
}

/** The entries of the DLQ in its default place. */
export async function rejectedIn({ cwd }) {
  const files = await glob('.fluid/dlq/**/*.ndjson', { cwd, absolute: true, dot: true });
  return files.flatMap((file) => readFileSync(file, 'utf8').trimEnd().split('\n')).map((line) => JSON.parse(line));
}

/** A relay to a server on this machine that drops each connection once the server has sent so many bytes. */
async function droppingAfter(bytes, port) {
  const relay = createServer((client) => {
    const server = connect(port, '127.0.0.1');
    let sent = 0;
    for (const [one, other] of [
      [client, server],
      [server, client],
    ])
      one
        .on('error', () => {})
        .on('close', () => other.destroy())
        .pipe(other);
    server.on('data', (chunk) => {
      sent += chunk.length;
      if (sent > bytes) server.destroy();
    });
  });
  onTestFinished(() => void relay.close());
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  return relay.address().port;
}
