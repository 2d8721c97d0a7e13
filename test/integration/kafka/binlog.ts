import { expect, it } from 'vitest';
import { teardown } from '../../../src/index.js';
import { AT, acquisition, NOTE, site } from '../../support/landing.js';
import { connectAt, fresh } from './client.js';

export function testBinlog(kafka, mariadb) {
  it("catches up with the binary log, past other tables' changes and into a new file", async () => {
    const name = fresh('shop');
    const sql = (script) => mariadb.sql(`USE ${name}; ${script}`);
    mariadb.sql(
      `CREATE DATABASE ${name}; CREATE USER ${name} IDENTIFIED BY 'binlog-s3cret'; GRANT ALL ON *.* TO ${name}`,
    );
    sql(`CREATE TABLE t (id bigint unsigned PRIMARY KEY, note text, total decimal(30,4), at timestamp(6) NULL); CREATE TABLE other (n int);
      INSERT INTO t VALUES (1, 'a', 1, NULL), (2, 'b', 2, NULL), (3, 'c', -12345678901234567890.0001, '2024-01-02 03:04:05.123456')`);
    const connection = {
      uri: `mariadb://${name}@127.0.0.1:${mariadb.port}/${name}`,
      sslmode: 'require',
      secretRef: 'env://PASSWORD',
    };
    const debezium = {
      ...{ connector_name: name, kafka: { bootstrap_servers: kafka.brokers }, wait_seconds: 120 },
      connector_config: {
        'heartbeat.interval.ms': 100,
        'connect.keep.alive.interval.ms': 2500,
        'poll.interval.ms': 20,
      },
      deployment: { mode: 'bring-your-own', server_url: kafka.connect },
    };
    const schema = [
      { name: 'id', type: 'decimal(20,0)', tags: ['primary-key'] },
      NOTE,
      { name: 'total', type: 'decimal(30,4)' },
      AT,
    ];
    const source = { kind: 'mariadb', connection, streams: ['t'] };
    const product = site(
      acquisition({ schema, mode: 'cdc', source, build: { engine: 'debezium' }, debezium }),
      {},
      { PASSWORD: 'binlog-s3cret' },
    );
    async function expectEqual() {
      expect((await product.apply()).error).toBeFalsy();
      const landed = await product.rows('out.parquet', 'id, note, total::text, "at"::text');
      expect(landed.map((row) => row.map((cell) => cell ?? 'NULL').join('\t')).join('\n')).toBe(
        sql('SELECT * FROM t ORDER BY id'),
      );
    }

    await expectEqual();
    sql(`DELETE FROM t WHERE id = 1; FLUSH BINARY LOGS; UPDATE t SET note = 'é' WHERE id = 2;
      UPDATE t SET id = 18446744073709551615 WHERE id = 3; INSERT INTO other VALUES (1)`);
    await expectEqual();
    await connectAt(kafka, `/connectors/${name}/tasks/0/restart`, 'POST');
    sql("TRUNCATE t; INSERT INTO t (id, note) VALUES (4, 'kept')");
    await expectEqual();
    expect((await teardown('c.yaml', product.context)).removed).toHaveLength(3);
  });
}
