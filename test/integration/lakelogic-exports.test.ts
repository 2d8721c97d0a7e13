import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { EXPORTERS } from '../../src/core/formats/export/exporters.js';
import { check, exportContract, validate } from '../../src/index.js';
import { brief } from '../support/contracts.js';
import { lakelogic } from '../support/lakelogic.js';
import { contractsUnder } from '../support/official.js';
import { needsShared } from '../support/shared.js';
import { workspace } from '../support/workspace.js';

needsShared();

test.each(['odcs', 'fluid'])('an export to %s is valid, fails the same rows, and names what it lacks', async (to) => {
  const severity = 'warning';
  const contract = lakelogic(
    { id: { type: 'long', required: true }, note: 'string', code: { type: 'string', max_length: 2 }, day: 'date' },
    {
      primary_key: ['id'],
      materialization: { strategy: 'merge', partition_by: ['day'] },
      links: [{ name: 'l', path: 'l.csv' }],
      transformations: [{ phase: 'pre', trim: { fields: ['code'] } }],
      quality: {
        row_rules: [
          { range: { field: 'id', max: 9 } },
          { range: { field: 'day', min: '2020-01-01', severity } },
          { not_null: { field: 'note', severity } },
          { accepted_values: { field: 'code', values: ['A', 'B', 'ABC'], severity } },
          { name: 'lucky', sql: 'id <> 7' },
        ],
        dataset_rules: [{ unique: 'note' }, { name: 'sum', sql: 'SELECT sum(id) FROM source', must_be_less_than: 9 }],
      },
    },
  );
  const rows = ['2,b,B,', '10,b,B,', '2,b,B,2019-01-01', '2,,B,', '2,b,C,', '7,b,B,', '2,a,B,', '1,b,B,', '2,b,ABC,'];
  const files = rows.map((row, at) => [`${at}.csv`, `id,note,code,day\n1,a,A,2021-01-01\n${row}\n`]);
  const cwd = workspace({ 'c.yaml': contract, ...Object.fromEntries(files) });
  const { text, losses } = await exportContract('c.yaml', { cwd, to });
  writeFileSync(join(cwd, 'x.yaml'), text);
  expect(brief(await validate(['x.yaml'], { cwd }))).toEqual([]);
  expect(losses.filter(({ kind }) => kind !== 'carried').map(({ subject }) => subject)).toEqual([
    'transformations',
    'source',
    'links',
    'materialization',
  ]);
  const broken = async (path, data) =>
    (await check(path, { cwd, data: [data] })).rules
      .flatMap((rule) => (rule.status === 'passed' ? [] : `${rule.severity} ${rule.status}`))
      .sort();
  for (const [at, [data]] of files.entries()) {
    const original = await broken('c.yaml', data);
    expect([original.length > 0, await broken('x.yaml', data)]).toEqual([at > 0, original]);
  }
  await expect(exportContract('x.yaml', { cwd, to: 'lakelogic' })).rejects.toThrow('not written');
});

test.each(['odcs', 'fluid', ...Object.keys(EXPORTERS)])(
  'each public contract exports to %s, with its steps named as lost',
  async (to) => {
    const corpus = contractsUnder('corpus/lakelogic/cases', 'corpus/lakelogic/domains').filter(
      ({ document }) => document.model,
    );
    const cwd = workspace();
    for (const { path, document } of corpus) {
      const { text, losses } = await exportContract(path, { cwd, to });
      const lost = (subject) => losses.find((loss) => loss.subject === subject)?.message ?? '';
      for (const kind of (document.transformations ?? []).flatMap(Object.keys).filter((key) => key !== 'phase'))
        expect(lost('transformations'), path).toContain(kind);
      for (const { name } of document.links ?? []) expect(lost('links'), path).toContain(name);
      if (document.materialization?.scd2) expect(lost('materialization'), path).toContain('scd2');
      if (to !== 'odcs' && to !== 'fluid') continue;
      writeFileSync(join(cwd, 'x.yaml'), text);
      expect(brief(await validate(['x.yaml'], { cwd })), path).toEqual([]);
    }
    expect(corpus).toHaveLength(59);
  },
);
