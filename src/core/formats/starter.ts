// What `fluid init` writes, and the comments that explain it.
import type { Contract } from '../model/contract.js';
import type { Draft } from '../model/draft.js';
import type { Comment } from './yaml/comments.js';

export const STARTER: Draft = {
  description: 'One row for each order.',
  files: { path: 'data/orders.csv', settings: { format: 'csv' } },
  datasets: [
    {
      name: 'orders',
      key: ['order_id'],
      columns: [
        {
          name: 'order_id',
          type: { kind: 'integer', width: { signed: true, bits: 64 } },
          promises: { required: true },
        },
        { name: 'email', type: { kind: 'string' }, tags: ['pii'] },
        {
          name: 'status',
          type: { kind: 'string' },
          promises: { required: true, values: ['placed', 'paid', 'shipped'] },
        },
        {
          name: 'total',
          type: { kind: 'number', digits: { precision: 12, scale: 2 } },
          promises: { minimum: { value: '0', isExclusive: false } },
        },
        { name: 'ordered_at', type: { kind: 'timestamp' }, promises: { required: true } },
      ],
    },
  ],
};

const ID = 'Other contracts name this one by its id, so keep it stable.';
const VERSION = '"fluid diff" says which part of the version a change has to raise.';
const PATH = "Where the data lies: a table, or a file, folder or glob as seen from this file's folder.";

const GUIDES: Readonly<Partial<Record<Contract['format']['name'], readonly Comment[]>>> = {
  fluid: [
    { at: ['id'], text: ID },
    { at: ['metadata', 'owner'], text: 'Say who answers for the data: {team: ..., email: ...}.' },
    { at: ['metadata', 'provenance'], text: 'How this file came to be. It promises nothing.' },
    { at: ['lifecycle'], text: 'preview, active, deprecated or retired.' },
    { at: ['exposes', 0, 'version'], text: VERSION },
    { at: ['exposes', 0, 'binding'], text: PATH },
    {
      at: ['exposes', 0, 'contract', 'schema'],
      text: 'The tag primary-key marks the key. Reports hide the values of a pii column.',
    },
    {
      at: ['exposes', 0, 'contract', 'schema'],
      text: 'validationRules are of the type range, regex, enum or custom, which is SQL.',
    },
    {
      at: ['extensions'],
      text: 'What FLUID has no key for, such as date formats and nested columns. fluid enforces it; other tools do not.',
    },
  ],
  odcs: [
    { at: ['id'], text: ID },
    { at: ['version'], text: VERSION },
    { at: ['status'], text: 'draft, active, deprecated or retired.' },
    { at: ['servers'], text: PATH },
    {
      at: ['schema', 0, 'properties'],
      text: 'Limits, lengths and patterns go under logicalTypeOptions, and other rules under quality.',
    },
    { at: ['schema', 0, 'properties'], text: 'Reports hide the values of a column that is tagged pii.' },
    { at: ['customProperties'], text: 'How this file came to be. It promises nothing.' },
  ],
};

export function guideTo(format: Contract['format']['name']): Comment[] {
  return [
    { at: [], text: 'A data contract. "fluid validate" finds faults in it, and "fluid check" holds the data to it.' },
    ...(GUIDES[format] ?? []),
  ];
}

/** Where a column's note goes. */
export function columnPlace(format: Contract['format']['name'], index: number, dataset = 0): Comment['at'] {
  return format === 'fluid'
    ? ['exposes', dataset, 'contract', 'schema', index]
    : ['schema', dataset, 'properties', index];
}
