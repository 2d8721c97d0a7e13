import { describe, expect, test } from 'vitest';
import { examine } from '../../src/core/formats/examine.js';
import { jsonSchemaOf, judgeShape } from '../../src/core/formats/schema/format-shapes.js';
import { validateFiles } from '../support/contracts.js';
import { instanceOf } from '../support/instances.js';
import { chance, mutate, placesIn, runs } from '../support/mutation.js';
import { compile, contractsUnder, formatOf, officialErrors, officialSchema } from '../support/official.js';
import { needsShared } from '../support/shared.js';
import { column, odcs } from '../support/workspace.js';

needsShared();

const EDITIONS = [
  ...['0.7.1', '0.7.2', '0.7.3', '0.7.4', '0.7.5', '0.7.6'].map((version) => ['fluid', version]),
  ...['3.0.2', '3.1.0', '3.2.0'].map((version) => ['odcs', version]),
];

const stamped = (document, format, version) => ({
  ...document,
  ...(format === 'fluid' ? { fluidVersion: version } : { apiVersion: `v${version}` }),
});
const isAccepted = (text) => examine(text, 'c').findings.every(({ severity }) => severity !== 'error');

/** The official schema, with the differences of docs/validate.md that a mutation can meet. */
function amended(format, version) {
  const schema = officialSchema(format, version);
  if (version === '3.0.2') schema.$defs.ServerSource.DuckdbServer.properties.schema = { type: 'string' };
  for (const { if: condition } of schema.$defs.airflowTask?.allOf ?? []) {
    for (const option of condition.anyOf ?? []) option.required = Object.keys(option.properties);
  }
  return schema;
}

test('each public contract gets the verdict of the official schema of its version', () => {
  const verdicts = contractsUnder('corpus/odcs', 'corpus/fluid', 'cases/fluid').map(({ path, text, document }) => {
    const [format, version] = formatOf(document);
    const isKnown = /^(0\.[57]|3\.[012])\./.test(version);
    const held = version === '0.5.7' ? stamped(document, format, '0.7.1') : document;
    return { path, ours: isAccepted(text), official: isKnown && officialErrors(held).length === 0 };
  });
  expect(verdicts.filter(({ ours, official }) => ours !== official)).toEqual([]);
  expect(verdicts.filter(({ ours }) => ours).length).toBeGreaterThan(35);
  expect(verdicts.filter(({ path, ours }) => path.includes('must-fail') && ours)).toEqual([]);
});

describe.each(EDITIONS)('%s %s', (format, version) => {
  test('mutations get the verdict of the official schema, from validate and from the printed schema', () => {
    const schema = amended(format, version);
    const [official, printed] = [compile(schema), compile(JSON.parse(JSON.stringify(jsonSchemaOf(format, version))))];
    const random = chance();
    const newest = placesIn(officialSchema(...EDITIONS.findLast(([name]) => name === format)));
    const vocabulary = {
      keys: [...new Set(newest.flatMap(([holder, key]) => (key === 'properties' ? Object.keys(holder[key]) : [])))],
      words: [
        ...new Set(
          newest.flatMap(([holder, key]) => (key === 'enum' && Array.isArray(holder[key]) ? holder[key] : [])),
        ),
      ],
      kept: ['fluidVersion', 'apiVersion'],
    };
    const corpus = contractsUnder(`corpus/${format}`, ...(format === 'fluid' ? ['cases/fluid'] : []))
      .filter(({ text }) => text.length < 20_000)
      .map(({ document }) => stamped(document, format, version));
    const sound = corpus.filter((document) => official(document));
    const others = EDITIONS.filter(([name]) => name === format).map((edition) => officialSchema(...edition));
    const made = (from) => stamped(instanceOf(from, random), format, version);
    const makers = [
      () => mutate(random.pick(corpus), random, vocabulary),
      () => mutate(random.pick(sound), random, vocabulary),
      () => mutate(made(schema), random, vocabulary),
      () => mutate(made(schema), random, vocabulary),
      () => made(random.pick(others)),
    ];

    const counts = { true: 0, false: 0 };
    for (let run = 0; run < runs(4000); run++) {
      const document = JSON.parse(JSON.stringify(makers[run % makers.length]()));
      const expected = official(document);
      const errors = judgeShape(document, { name: format, version }, true).filter(
        ({ severity }) => severity === 'error',
      );
      counts[expected] += 1;
      if (expected !== (errors.length === 0) || expected !== printed(document))
        expect.fail(
          JSON.stringify({ run, official: official.errors, ours: errors, printed: printed.errors, document }),
        );
    }
    expect(Math.min(counts.true, counts.false)).toBeGreaterThan(runs(4000) / 10);
  });
});

describe('each listed difference is one', () => {
  const [{ document: product }] = contractsUnder('cases/fluid/08-orchestration');
  const task = {
    taskId: 't',
    type: 'provider_action',
    provider: 'aws',
    action: 's3.ensure_bucket',
    params: { bucket: 'b' },
  };
  const server = (more, apiVersion = 'v3.2.0') => odcs([], {}, { apiVersion, servers: [{ server: 's', ...more }] });

  test.each([
    ['dataResidency as a mapping', { ...product, sovereignty: { dataResidency: { region: 'eu-west-1' } } }, true],
    [
      "a task's params",
      { ...product, orchestration: { engine: 'airflow', airflow: { dagId: 'd', tasks: [task] } } },
      true,
    ],
    ['a placeholder in a URI', server({ type: 's3', location: 's3://bucket/{object}/*.csv' }), true],
    ["DuckDB's schema in 3.0", server({ type: 'duckdb', database: 'a.db', schema: 'main' }, 'v3.0.2'), true],
    ['extensions.fluidContracts', { ...product, extensions: { fluidContracts: { surplus: 1 } } }, false],
    ['a name twice', odcs([column('a', 'string'), column('a', 'string')]), false],
    [
      'a range that ends before it starts',
      odcs([], { quality: [{ metric: 'rowCount', mustBeBetween: [9, 1] }] }),
      false,
    ],
  ])('%s', (_, document, ours) => {
    expect([isAccepted(JSON.stringify(document)), officialErrors(document).length === 0]).toEqual([ours, !ours]);
  });
});

test.each(['fluid', 'odcs'])(
  'the %s schema for all versions takes each public contract that its own version takes',
  (format) => {
    const accepts = compile(JSON.parse(JSON.stringify(jsonSchemaOf(format))), { strictSchema: true });
    const sound = contractsUnder(`corpus/${format}`).filter(({ text }) => isAccepted(text));
    expect(sound.length).toBeGreaterThan(5);
    expect(sound.filter(({ document }) => !accepts(document)).map(({ path }) => path)).toEqual([]);
    expect(accepts({ ...sound[0].document, surplus: 1 })).toBe(false);
  },
);

test("the example that FLUID's own schema gives, which is of 0.5.7, is valid", async () => {
  const [example] = officialSchema('fluid', '0.7.4').examples;
  expect(await validateFiles({ 'c.json': example })).toMatchObject({
    valid: true,
    schema_version: '0.5.7',
    findings: [],
  });
});
