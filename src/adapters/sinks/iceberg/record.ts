// The commit record is in its snapshot's summary, so a rollback brings back the record that was true then. The last one
// is in the table's properties too, since snapshots expire. Users store these keys, so they never change.
import { readCommit } from '../../../api/stored-commit.js';
import type { Commit } from '../../../core/model/commit.js';
import { figureOf, type Metadata, type Snapshot, snapshotAt, snapshotOf } from './metadata.js';

const RECORD = 'fluid.commit';
const SNAPSHOT = 'fluid.commit.snapshot-id';
const TIME = 'fluid.commit.timestamp-ms';
const ROWS = 'fluid.commit.rows';

/** Equality deletes do not say how many rows they take. */
const rowsOf = (snapshot: Snapshot): number =>
  figureOf(snapshot, 'total-records') - figureOf(snapshot, 'total-position-deletes');

/** The updates that make a snapshot current, with its record. `branch` is how long the table keeps its snapshots. */
export function publication(snapshot: Snapshot, commit: Commit, branch: object | undefined): object[] {
  const record = JSON.stringify(commit);
  const id = snapshot['snapshot-id'];
  const marks = { [SNAPSHOT]: `${id}`, [TIME]: `${snapshot['timestamp-ms']}`, [ROWS]: `${rowsOf(snapshot)}` };
  return [
    { action: 'add-snapshot', snapshot: { ...snapshot, summary: { ...snapshot.summary, [RECORD]: record } } },
    { ...branch, action: 'set-snapshot-ref', 'ref-name': 'main', type: 'branch', 'snapshot-id': id },
    { action: 'set-properties', updates: { [RECORD]: record, ...marks } },
  ];
}

/** Whether another writer's snapshot is an append or a compaction, or else leaves some earlier rows where they were. */
function keepsRows(snapshot: Snapshot): boolean {
  const operation = snapshot.summary?.operation;
  return operation === 'append' || operation === 'replace' || rowsOf(snapshot) > figureOf(snapshot, 'added-records');
}

/** Whether the oldest snapshot that is left follows our last. If those between have expired, only the count can tell. */
function follows(oldest: Snapshot, properties: Readonly<Record<string, string>>): boolean {
  const parent = oldest['parent-snapshot-id'];
  if (parent === undefined || parent === null) return false;
  if (`${parent}` === properties[SNAPSHOT]) return true;
  const change = (added: string, removed: string): number => figureOf(oldest, added) - figureOf(oldest, removed);
  const growth =
    change('added-records', 'deleted-records') - change('added-position-deletes', 'removed-position-deletes');
  return oldest['timestamp-ms'] > Number(properties[TIME]) && rowsOf(oldest) - growth === Number(properties[ROWS]);
}

/** The record that is true of the table's current snapshot. */
export function commitOf(table: Metadata, label: string): Commit | undefined {
  const { properties = {} } = table;
  for (let snapshot = snapshotOf(table); snapshot !== undefined; ) {
    const own = snapshot.summary?.[RECORD];
    if (own !== undefined) return readCommit(own, label);
    if (!keepsRows(snapshot)) return undefined;
    const parent = snapshotAt(table, snapshot['parent-snapshot-id']);
    const last = properties[RECORD];
    if (parent === undefined && last !== undefined && follows(snapshot, properties)) return readCommit(last, label);
    snapshot = parent;
  }
  return undefined;
}
