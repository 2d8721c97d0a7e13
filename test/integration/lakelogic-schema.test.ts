import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { jsonSchemaOf, judgeShape } from '../../src/core/formats/schema/format-shapes.js';
import { instanceOf } from '../support/instances.js';
import { chance, mutate, placesIn, runs } from '../support/mutation.js';
import { compile, contractsUnder } from '../support/official.js';
import { needsShared, SHARED } from '../support/shared.js';

needsShared();

const officialSchema = () =>
  JSON.parse(readFileSync(join(SHARED, 'specs/lakelogic/open-lakehouse-contract.schema.json'), 'utf8'));
const corpus = () =>
  contractsUnder('corpus/lakelogic/cases', 'corpus/lakelogic/domains')
    .map(({ document }) => document)
    .filter(({ model }) => model);
const errorsIn = (document) =>
  judgeShape(document, { name: 'lakelogic', version: '1.0.0' }, true).filter(({ severity }) => severity === 'error');

/** The places of docs/validate.md at which we ask more than the official schema. */
const STRICTER =
  /(_rules\.\d+\.(not_null|accepted_values|regex_match|range|referential_integrity|lifecycle_window|unique|null_ratio|row_count_between)|\.scd2)\.|\.(phase|deduplicate\.order|must_be_between)$/;

function amended() {
  const schema = officialSchema();
  schema.$defs.Transformation.properties.filter.anyOf.push({ type: 'string' });
  return schema;
}

test('each public contract gets the verdict of the official schema', () => {
  const official = compile(officialSchema());
  expect(corpus().map((document) => [official(document), errorsIn(document)])).toEqual(Array(59).fill([true, []]));
});

test('mutations get the verdict of the official schema, from validate and from the printed schema', () => {
  const schema = amended();
  const [official, printed] = [compile(schema), compile(JSON.parse(JSON.stringify(jsonSchemaOf('lakelogic'))))];
  const [random, places, documents] = [chance(), placesIn(schema), corpus()];
  const vocabulary = {
    keys: [...new Set(places.flatMap(([holder, key]) => (key === 'properties' ? Object.keys(holder[key]) : [])))],
    words: [...new Set(places.flatMap(([holder, key]) => (key === 'enum' ? holder[key] : [])))],
  };
  const made = () => ({ ...instanceOf(schema, random), version: '1.0.0' });
  const makers = [
    () => mutate(random.pick(documents), random, vocabulary),
    () => mutate(made(), random, vocabulary),
    made,
  ];
  const counts = { true: 0, false: 0 };
  for (let run = 0; run < runs(6000); run++) {
    const document = JSON.parse(JSON.stringify(makers[run % makers.length]()));
    const [expected, errors] = [official(document), errorsIn(document)];
    const unlisted = errors.filter(({ at }) => !STRICTER.test(at.join('.')));
    counts[errors.length === 0] += 1;
    if ((expected ? unlisted.length > 0 : errors.length === 0) || printed(document) !== (errors.length === 0))
      expect.fail(JSON.stringify({ run, official: official.errors, ours: errors, printed: printed.errors, document }));
  }
  expect(Math.min(counts.true, counts.false)).toBeGreaterThan(runs(6000) / 10);
});
