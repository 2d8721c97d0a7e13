import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { runnerConformance } from 'fluid-contracts/api/conformance';
import { changeLogRunner } from './change-log-runner.mjs';

const fixture = {
  source: {
    mode: 'incremental_merge',
    watermark: { strategy: 'log_position' },
    connection: { uri: 'changes.ndjson', batchSize: 3 },
  },
  files: { 'changes.ndjson': readFileSync(new URL('changes.ndjson', import.meta.url)) },
  schema: [
    { name: 'id', type: 'bigint', tags: ['primary-key'] },
    { name: 'name', type: 'string', required: true },
    { name: 'credit', type: 'decimal(10,2)' },
  ],
  rows: [
    { id: 1, name: 'Ada', credit: '12.00' },
    { id: 3, name: 'Cyd', credit: '1.00' },
    { id: 4, name: 'Di', credit: '3.00' },
  ],
};

for (const { name, run } of runnerConformance(changeLogRunner, fixture)) test(name, run);
