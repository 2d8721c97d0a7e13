// Spark is slow to start, so one application shows all that it can.
import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { coded } from '../support/code-builds.js';
import { AT, counts, ID, NOTE, site } from '../support/landing.js';
import { installed, needsInstalled, QUIET } from '../support/servers/server.js';

needsInstalled('spark');

const CODE = `import json, os, sys
from shaping import QUERY

assert "/shared/" in os.environ["FLUID_OUTPUT"] and sys.argv[1:] == ["an argument"]
assert "sesame" not in spark._jvm.System.getProperty("sun.java.command")
rows = spark.sql(QUERY, args={"note": spark.conf.get("spark.shop.key")})
rows.write.partitionBy("day").parquet(os.environ["FLUID_OUTPUT"])
with open(os.environ["FLUID_METRICS"], "w") as metrics:
    json.dump({"hour": rows.selectExpr("hour(at)").first()[0]}, metrics)
`;

test('PySpark reads its inputs as views, and what it writes lands exactly', async () => {
  const read = [ID, { name: 'total', type: 'decimal(30,10)' }, AT];
  const secret = 'sesame = a\\b\n#é';
  const conf = {
    'spark.ui.enabled': false,
    'spark.driver.extraJavaOptions': '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC',
    'spark.shop.key': { secretRef: 'env://OPENER' },
  };
  const parameters = {
    inputs: [{ name: 'the-orders', path: 'in.csv', schema: read }],
    args: ['an argument'],
    spark: { master: 'local[1]', shared_folder: 'shared', conf, queue: 'none' },
  };
  const model = { name: 'm', version: '1.0.0', type: 'other', validation: { thresholds: { hour: 23 } } };
  const contract = coded(
    'spark',
    { language: 'pyspark', sql: CODE, parameters },
    { schema: [...read, NOTE, { name: 'day', type: 'date' }], machineLearning: { models: [model] } },
  );
  const folder = site(
    contract,
    {
      'in.csv': 'id,total,at\n9007199254740993,12345678901234567890.0123456789,2026-03-01T23:30:00.123456Z\n',
      'shaping.py': 'QUERY = "SELECT *, :note AS note, to_date(at) AS day FROM `the-orders`"\n',
    },
    {
      ...QUIET,
      PATH: `${installed('spark', 'bin')}:${QUIET.PATH}`,
      ...{ SPARK_LOCAL_IP: '127.0.0.1', SPARK_REMOTE: 'sc://127.0.0.1:1', TZ: 'Asia/Tokyo', OPENER: secret },
    },
  );
  mkdirSync(join(folder.cwd, 'shared'));
  const run = await folder.apply();
  expect(counts(run)).toEqual([1, 1, 0, 0]);
  expect(run.unenforced).toMatchObject([{ key: 'builds[0].properties.parameters.spark.queue' }]);
  expect(run.rules).toContainEqual(expect.objectContaining({ id: 'm.hour', status: 'passed', actual: '23' }));
  expect(await folder.rows('out.parquet', 'id, total, epoch_us("at"), note, day')).toEqual([
    ['9007199254740993', '12345678901234567890.0123456789', '1772407800123456', secret, '2026-03-01'],
  ]);
  expect(readdirSync(join(folder.cwd, 'shared'))).toEqual([]);
});
