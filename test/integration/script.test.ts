import { chmodSync, cpSync, existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { runnerConformance } from '../../src/conformance/index.js';
import { apply, plan, runsLogs } from '../../src/index.js';
import { createServices } from '../../src/wiring.js';
import { coded, IN_PLACE, WITH_PYTHON } from '../support/code-builds.js';
import { fluidCli } from '../support/command.js';
import { counts, ID, KEY, localAt, NOTE, site, transformation } from '../support/landing.js';
import { eventually, needsInstalled } from '../support/servers/server.js';
import { needsShared, SHARED } from '../support/shared.js';

needsInstalled('pyiceberg');

const services = createServices({ cwd: '.', variables: {} });
const runners = { python: await services.openRunner('python'), custom: await services.openRunner('custom') };

const here = (contract, files = {}, variables = {}) => site(contract, files, { ...WITH_PYTHON, ...variables });
const shell = (sql, more = {}, parameters = {}) => coded('custom', { sql, parameters }, more);
const writing = (rows, to = '"$FLUID_OUTPUT/rows.csv"') => `printf 'id,note\\n${rows}\\n' > ${to}\n`;
const PYTHON_ROWS = `import os\nopen(os.environ['FLUID_OUTPUT'] + '/rows.csv', 'w').write('id,note\\n1,a\\n')\n`;
const isAlive = (pid) =>
  /^\d+ \(.*\) [^Z]/.test(existsSync(`/proc/${pid}`) ? readFileSync(`/proc/${pid}/stat`, 'utf8') : '');

describe.each([
  ['python', { pattern: 'hybrid-reference', properties: { model: 'make' } }],
  ['custom', { pattern: 'embedded-logic', properties: { sql: writing('1,a') } }],
])('the runner %s', (engine, build) => {
  const fixture = {
    build: { engine, ...build },
    schema: [KEY, NOTE],
    rows: [{ id: 1, note: 'a' }],
    files: { 'make.py': PYTHON_ROWS },
    variables: WITH_PYTHON,
  };
  for (const { name, run } of runnerConformance(runners[engine], fixture)) it(name, run);
});

describe('a script', () => {
  it('gets its inputs, what is consumed and what an earlier build wrote, with exact values', async () => {
    const schema = [ID, { name: 'total', type: 'decimal(30,10)' }, { name: 'count', type: 'integer' }];
    const row = ['9007199254740993', '12345678901234567890.0123456789', '9007199254740995'];
    const script = `import json, os, pyarrow, pyarrow.parquet as pq
from shaping import COLUMNS
inputs = json.loads(os.environ['FLUID_INPUTS'])
assert sorted(inputs) == ['early', 'extra', 'sales'] and inputs['sales'] == os.environ['FLUID_INPUT_SALES'], inputs
for name, path in inputs.items():
    rows = [{key: str(row[key]) for key in COLUMNS} for row in pq.read_table(path).to_pylist()]
    pq.write_table(pyarrow.Table.from_pylist(rows), f"{os.environ['FLUID_OUTPUT']}/{name}.parquet")
`;
    const inputs = [{ name: 'extra', path: 'in.csv', schema }];
    const contract = coded(
      'python',
      { model: 'ingest', vars: { inputs } },
      {
        schema,
        consumes: [{ productId: 'up', exposeId: 'sales' }],
        build: { repository: './runtime', outputs: ['t'], dependencies: [{ buildId: 'first' }] },
      },
    );
    const [first] = transformation(`SELECT ${row[0]} AS id, ${row[1]} AS total, ${row[2]} AS count`).builds;
    contract.builds.push({ ...first, id: 'first', outputs: ['early'] });
    contract.exposes.push({ ...contract.exposes[0], exposeId: 'early', binding: localAt('early.parquet') });
    const upstream = { ...contract, id: 'up', builds: undefined, consumes: undefined };
    const folder = here(contract, {
      'up.fluid.yaml': {
        ...upstream,
        exposes: [{ ...contract.exposes[0], exposeId: 'sales', binding: localAt('in.csv', 'csv') }],
      },
      'in.csv': `id,total,count\n${row}\n`,
      'runtime/ingest.py': script,
      'runtime/shaping.py': "COLUMNS = ['id', 'total', 'count']\n",
    });
    expect(await folder.apply()).toMatchObject({ error: null, unenforced: [] });
    expect(await folder.rows()).toEqual([row, row, row]);
  });

  it('gets an integer of more than 64 bits exactly', async () => {
    const huge = '12345678901234567890123';
    const schema = [{ name: 'id', type: 'integer' }];
    const contract = shell(
      'cp "$FLUID_INPUT" "$FLUID_OUTPUT"',
      { schema: [{ name: 'id', type: 'decimal(38,0)' }] },
      { inputs: [{ path: 'in.csv', schema }] },
    );
    const folder = here(contract, { 'in.csv': `id\n${huge}\n` });
    expect((await folder.apply()).error).toBeNull();
    expect(await folder.rows()).toEqual([[huge]]);
  });

  it('has its last lines printed by the command, without most frames of a Java trace', () => {
    const folder = here(shell(`echo Cause; for n in $(seq 40); do printf '\\tat Frame%s\\n' $n; done; exit 1`));
    const { status, stderr } = fluidCli(folder.cwd, ['apply', 'c.yaml']);
    expect([status, stderr]).toEqual([3, expect.stringMatching(/\n {2}Cause\n.*Frame1\n.*Frame2\n$/)]);
  });

  it.each([
    ['a module', { model: 'jobs.daily' }, { 'jobs/daily.py': PYTHON_ROWS }],
    ['a package', { model: 'jobs' }, { 'jobs/__main__.py': `from . import daily`, 'jobs/daily.py': PYTHON_ROWS }],
    ['embedded, and imports what is beside the contract', { sql: 'import daily' }, { 'daily.py': PYTHON_ROWS }],
  ])('may be %s', async (_, properties, files) => {
    const folder = here(coded('python', properties), files);
    expect(counts(await folder.apply())).toEqual([1, 1, 0, 0]);
    expect(await folder.rows()).toEqual([['1', 'a']]);
  });

  it('runs in its repository with a Python that is named from the working folder', async () => {
    const files = { 'jobs/make.py': PYTHON_ROWS, 'venv/python': `#!/bin/sh\nexec '${WITH_PYTHON.FLUID_PYTHON}' "$@"` };
    const contract = coded('python', { model: 'make' }, { build: { repository: 'jobs' } });
    const folder = here(contract, files, { FLUID_PYTHON: 'venv/python' });
    chmodSync(join(folder.cwd, 'venv/python'), 0o755);
    expect((await folder.apply()).error).toBeNull();
  });

  it('gets parameters and arguments as text, and its own text as it was written', async () => {
    const odd = `$(touch made) "a" 'b'`;
    const sql = `#!${process.execPath}
const { FLUID_OUTPUT, FLUID_PARAMETER_THE_NOTE, FLUID_PARAMETERS, STAGE } = process.env;
const notes = [FLUID_PARAMETER_THE_NOTE, FLUID_PARAMETERS, process.argv[2], STAGE];
require('fs').writeFileSync(\`\${FLUID_OUTPUT}/r.json\`, JSON.stringify(notes.map((note, id) => ({ id, note }))));`;
    const build = { execution: { runtime: { environment: { STAGE: 'test' } } } };
    const folder = here(shell(sql, { build }, { 'the-note': odd, args: [odd] }));
    expect((await folder.apply()).error).toBeNull();
    expect((await folder.rows()).map(([, note]) => note)).toEqual([
      odd,
      JSON.stringify({ 'the-note': odd }),
      odd,
      'test',
    ]);
  });

  it('may be an executable of the repository, and write partitions', async () => {
    const folder = here(coded('custom', { model: 'run', select: 'x' }, { build: { repository: 'tools' } }), {
      'tools/run':
        '#!/bin/sh\nmkdir "$FLUID_OUTPUT/note=a"; cp ids.csv "$FLUID_OUTPUT/note=a"; touch "$FLUID_OUTPUT/_SUCCESS"',
      'tools/ids.csv': 'id\n1\n',
    });
    expect((await folder.apply()).error_code).toBe('missing-program');
    chmodSync(join(folder.cwd, 'tools/run'), 0o755);
    expect(await folder.apply()).toMatchObject({ error: null, unenforced: [{ key: 'builds[0].properties.select' }] });
    expect(await folder.rows()).toEqual([['1', 'a']]);
  });

  it.each([
    ['writes nothing', 'echo all done', 'runner-failed', /wrote no data.*all done/s],
    ['writes an empty file', 'touch "$FLUID_OUTPUT/rows.csv"', 'runner-failed', /wrote no data/],
    ['writes no file of data', writing('2,b', '"$FLUID_OUTPUT/rows.bin"'), 'runner-failed', /rows\.bin/],
    ['writes a broken file', 'echo garbage > "$FLUID_OUTPUT/rows.parquet"', 'unreadable-file', /t\/rows\.parquet/],
    ['writes other columns', 'printf "a\\n1\\n" > "$FLUID_OUTPUT/rows.csv"', 'load-refused', /id/],
    ['writes no row', 'echo id,note > "$FLUID_OUTPUT/rows.csv"', 'load-refused', /--allow-data-loss/],
    ['writes a value of the wrong type', writing('2,b\\nx,c'), 'load-refused', /id/],
    ['writes a key twice', writing('2,b\\n2,c'), 'load-refused', /id/],
    ['fails after it has written', `${writing('2,b')}echo no luck >&2; exit 7`, 'runner-failed', /7.*no luck/s],
    ['has a command that fails', `false\n${writing('2,b')}`, 'runner-failed', /exited with 1/],
    ['is killed', `${writing('2,b')}kill -9 $$`, 'runner-failed', /SIGKILL/],
  ])('publishes nothing when it %s', async (_, sql, code, cause) => {
    const folder = here(shell(writing('1,a'), { schema: [KEY, NOTE] }));
    await folder.apply();
    folder.write('c.yaml', shell(sql, { schema: [KEY, NOTE] }));
    expect(await folder.apply()).toMatchObject({ error_code: code, error: expect.stringMatching(cause) });
    expect(await folder.rows()).toEqual([['1', 'a']]);
  });

  it('publishes none of its outputs until it has written each', async () => {
    const two = (sql) => {
      const contract = shell(sql);
      return {
        ...contract,
        exposes: [...contract.exposes, { ...contract.exposes[0], exposeId: 'u', binding: localAt('u.parquet') }],
      };
    };
    const first = `test -z "$FLUID_OUTPUT"\n${writing('1,a', '"$FLUID_OUTPUT_T/r.csv"')}`;
    const folder = here(two(first), {}, { FLUID_OUTPUT: 'inherited' });
    expect((await folder.apply()).error).toMatch(/no data for u/);
    expect(existsSync(join(folder.cwd, 'out.parquet'))).toBe(false);
    folder.write('c.yaml', two(first + writing('2,b', '"$FLUID_OUTPUT_U/r.csv"')));
    await folder.apply();
    expect([await folder.rows(), await folder.rows('u.parquet')]).toEqual([[['1', 'a']], [['2', 'b']]]);
  });

  it('is given a secret, which its error and its log do not show', async () => {
    const sql = `import os\nprint('using', os.environ['FLUID_PARAMETER_KEY'])\nraise ValueError(os.environ['FLUID_PARAMETERS'])`;
    const folder = here(
      coded('python', { sql, parameters: { key: { secretRef: 'env://OPENER' } } }),
      {},
      { OPENER: 'sesame-42' },
    );
    const run = await folder.apply();
    const told = JSON.stringify([run, await runsLogs('c.yaml', { ...folder.context, component: 'worker' })]);
    expect(run.error).toMatch(/ValueError: \{"key":"\*\*\*"\}/);
    expect(told).toContain('b: using ***');
    expect(told).not.toContain('sesame');
  });

  it('gets a warning for a secret among its arguments', async () => {
    const contract = shell(writing('1,a'), {}, { args: [`--token=\${API_TOKEN}`] });
    const { warnings } = await here(contract, {}, { API_TOKEN: 'sesame-42' }).apply();
    expect(warnings).toEqual([expect.stringMatching(/parameters.args has a secret/)]);
  });

  it('is ended with its children when the run is stopped', async () => {
    const folder = here(shell(`${writing('1,a')}sleep 600 & echo $! > pid.new; mv pid.new pid; wait`));
    const stop = new AbortController();
    const running = folder.apply({ signal: stop.signal });
    const pid = await eventually(() => Number(readFileSync(join(folder.cwd, 'pid'), 'utf8')));
    expect(isAlive(pid)).toBe(true);
    stop.abort();
    expect((await running).error_code).toBe('interrupted');
    await eventually(() => !isAlive(pid));
    expect(existsSync(join(folder.cwd, 'out.parquet'))).toBe(false);
  });

  it.each([
    ['file-not-found', /absent\.py/, coded('python', { model: 'absent' })],
    ['file-not-found', /nowhere/, coded('python', { model: 'm' }, { build: { repository: 'nowhere' } })],
    [
      'unsupported-source',
      /Clone/,
      coded('python', { model: 'm' }, { build: { repository: 'git@git.invalid:a/b.git' } }),
    ],
    ['invalid-contract', /language sql/, coded('custom', { sql: 'SELECT 1', language: 'sql' })],
    ['invalid-contract', /parameters\.args/, shell('true', {}, { args: 'one two' })],
    ['invalid-contract', /shared_folder/, coded('spark', { model: 'm', vars: { spark: { master: 'yarn' } } })],
  ])('is refused as %s, by plan too: %s', async (code, cause, contract) => {
    const folder = here(contract);
    expect((await plan('c.yaml', folder.context)).obstacles).toMatchObject([
      { code, message: expect.stringMatching(cause) },
    ]);
    expect((await folder.apply()).error_code).toBe(code);
  });

  it.each([
    ['python', /Install Python/],
    ['r', /Install R/],
    ['pyspark', /pip install pyspark/],
  ])('in %s says how to install what is missing', async (language, remedy) => {
    const run = await site(coded('custom', { sql: '1', language }), {}, { PATH: '/nowhere' }).apply();
    expect(run).toMatchObject({ error_code: 'missing-program', error: expect.stringMatching(remedy) });
  });
});

describe('a script that writes in place', () => {
  const inPlace = (sql, more = {}, parameters = {}) =>
    shell(sql, { schema: [KEY, NOTE], binding: localAt('live/t.csv', 'csv'), build: IN_PLACE, ...more }, parameters);

  it('is audited afterwards, and must write on each run', async () => {
    const folder = here(inPlace(writing('1,a', '"$FLUID_OUTPUT"')));
    expect(counts(await folder.apply())).toEqual([1, 1, 0, 0]);
    folder.write('c.yaml', inPlace('true'));
    expect(await folder.apply()).toMatchObject({
      error_code: 'runner-failed',
      error: expect.stringMatching(/did not write t/),
    });
    folder.write('c.yaml', inPlace(writing('2,a\\n2,b', '"$FLUID_OUTPUT"')));
    expect(await folder.apply()).toMatchObject({ exitCode: 1, error: expect.stringMatching(/already live/) });
    expect(await folder.rows('live/t.csv')).toHaveLength(2);
  });

  it('may write to the DuckDB file that its input came from', async () => {
    const binding = (table) => ({ platform: 'local', format: 'other', location: { path: 'w.duckdb', table } });
    const sql = `#!${process.execPath}
require(${JSON.stringify(createRequire(import.meta.url).resolve('@duckdb/node-api'))})
  .DuckDBInstance.create(process.env.FLUID_OUTPUT)
  .then((database) => database.connect())
  .then((connection) => connection.run('CREATE TABLE t AS FROM read_parquet($1)', [process.env.FLUID_INPUT]));`;
    const build = { ...IN_PLACE, outputs: ['t'], dependencies: [{ buildId: 'first' }] };
    const contract = inPlace(sql, { binding: binding('t'), build });
    contract.builds.push({
      ...transformation("SELECT 1 AS id, 'a' AS note").builds[0],
      id: 'first',
      outputs: ['early'],
    });
    contract.exposes.push({ ...contract.exposes[0], exposeId: 'early', binding: binding('early') });
    const { runs } = await here(contract).apply();
    expect(runs.map(({ error, records_total }) => error ?? records_total)).toEqual([1, 1]);
  });

  it('may do without copies of what is consumed', async () => {
    const binding = { platform: 'gcp', format: 'bigquery_table', location: { project: 'a', dataset: 'b', table: 'c' } };
    const files = { 'up.fluid.yaml': { ...shell('true', { binding, id: 'up' }), builds: undefined } };
    const consuming = (parameters) =>
      inPlace(writing('1,a', '"$FLUID_OUTPUT"'), { consumes: [{ productId: 'up', exposeId: 't' }] }, parameters);
    expect((await here(consuming({}), files).apply()).error_code).toBe('unsupported-source');
    expect((await here(consuming({ inputs: false }), files).apply()).error).toBeNull();
  });
});

describe("an MLPipeline's metrics", () => {
  const model = (name, more = {}) => ({
    ...{ name, version: '1.0.0', type: 'classification', ...more },
    validation: { metrics: ['auc', 'recall'], thresholds: { auc: 0.8 } },
  });
  const learning = (models = [model('churn')], more = {}) => ({
    kind: 'MLPipeline',
    machineLearning: { models, ...more },
  });
  const reporting = (json) => `${writing('1,a')}${json ? `echo '${json}' > "$FLUID_METRICS"` : ''}`;
  const verdicts = ({ rules }) =>
    rules
      .filter(({ kind }) => kind === 'modelMetric')
      .map(({ id, status, actual }) => [id, status, actual].join(' ').trim());

  it.each([
    ['{"auc": 0.8, "recall": 0}', 0, ['churn.auc passed 0.8', 'churn.recall passed 0']],
    ['{"churn": {"auc": 0.9, "recall": 1}}', 0, ['churn.auc passed 0.9', 'churn.recall passed 1']],
    ['{"auc": 0.79, "recall": 1}', 1, ['churn.auc failed 0.79', 'churn.recall passed 1']],
    ['{"auc": 0.9}', 1, ['churn.auc passed 0.9', 'churn.recall not_run']],
    ['{"auc": NaN, "recall": "1"}', 1, ['churn.auc failed', 'churn.recall failed']],
    ['', 1, ['churn.auc not_run', 'churn.recall not_run']],
    ['auc=0.9', 3, []],
  ])('reported as %j give exit %i, and only 0 publishes', async (json, exitCode, expected) => {
    const folder = here(shell(reporting(json), learning()));
    const run = await folder.apply({ allowNotRun: true });
    expect([run.exitCode, verdicts(run)]).toEqual([exitCode, expected]);
    expect(existsSync(join(folder.cwd, 'out.parquet'))).toBe(exitCode === 0);
    if (expected.length > 0) expect(run.rules.find(({ id }) => id === 'churn.auc').expected).toBe('>= 0.8');
  });

  it('get a warning where the threshold of an error measure reads as a maximum', async () => {
    const models = [{ ...model('m'), validation: { thresholds: { val_rmse: 5, mae: -5, glossary: 1 } } }];
    const run = await here(shell(reporting('{"val_rmse": 500, "mae": -1, "glossary": 1}'), learning(models))).apply();
    expect(run.warnings).toEqual([expect.stringContaining('m.val_rmse')]);
  });

  it('count no old rows as loaded where code that writes in place gives up on a bad model', async () => {
    const more = { ...learning(), binding: localAt('t.csv', 'csv'), build: IN_PLACE };
    const contract = shell(`echo '{"auc": 0.1, "recall": 1}' > "$FLUID_METRICS"`, more);
    expect(await here(contract, { 't.csv': 'id,note\n1,a\n' }).apply()).toMatchObject({
      exitCode: 1,
      records_total: 0,
      error: expect.stringMatching(/^churn.auc .*did not write t/s),
    });
  });

  it('are asked of the build that the model names, or else of the last', async () => {
    const two = (models) => {
      const contract = shell(reporting('{"auc": 1, "recall": 1}'), { ...learning(models), build: { outputs: ['t'] } });
      contract.builds.push({ ...contract.builds[0], id: 'last', outputs: ['u'] });
      contract.exposes.push({ ...contract.exposes[0], exposeId: 'u', binding: localAt('u.parquet') });
      return here(contract).apply();
    };
    const { runs } = await two([model('one'), model('two', { labels: { build: 'b' } })]);
    expect(runs.map((run) => verdicts(run)[0])).toEqual(['two.auc passed 1', 'one.auc passed 1']);
    // Metrics without a model's name cannot stand for two models.
    expect(verdicts(await two([model('one'), model('two')]))).toContain('two.auc not_run');
    await expect(two([model('one', { labels: { build: 'lost' } })])).rejects.toMatchObject({
      code: 'invalid-contract',
    });
  });

  it.each([
    ['no build can report them', transformation('SELECT 1 AS id', { top: learning() })],
    ['they are switched off', shell(reporting(''), learning(undefined, { enabled: false }))],
  ])('are named as not enforced where %s', async (_, contract) => {
    const unenforced = [{ key: 'machineLearning.models[0].validation' }];
    expect(await here(contract).apply()).toMatchObject({ error: null, unenforced });
  });
});

describe('the public examples', () => {
  needsShared();

  it.each(['a', 'b', 'c'])('part %s of the price index is refused, since BigQuery cannot be written', async (part) => {
    const folder = here({});
    cpSync(
      join(SHARED, `corpus/fluid/bitcoin-price-api-declarative-part-${part}/contract.fluid.yaml`),
      join(folder.cwd, 'c.yaml'),
    );
    const run = await apply('c.yaml', folder.context);
    expect(run).toMatchObject({ exitCode: 2, error: expect.stringMatching(/bound to gcp.*in-place/) });
    expect(run.unenforced.map(({ key }) => key)).toContain('builds[0].execution.trigger.iterations');
  });
});
