// Drops the rows that have outlived their retention.

import type { Cutoffs, Swept } from '../../api/state.js';
import { groupAlike } from '../../core/model/group-by.js';
import type { ProductKey } from '../../core/model/run.js';
import { HISTORY_LENGTH } from '../../core/runs/outliers.js';
import { type Database, keyed, OF_PRODUCT, type Query } from './database.js';

/** The rows that come last among those that share these columns. */
const lastOfEach = (table: string, columns: string, count = 1): string =>
  `(SELECT seq FROM (SELECT seq, row_number() OVER (PARTITION BY ${columns} ORDER BY started_at DESC, seq DESC) AS place
    FROM ${table} WHERE ${OF_PRODUCT}) AS ranked WHERE place <= ${count})`;

const IS_GOOD_LOAD = "kind = 'load' AND state = 'succeeded'";
/** The builds whose last load was held to those before it. Within a JSON string, the quotes would be escaped. */
const WATCHED_BUILDS = `(SELECT build FROM fluid_state_runs WHERE ${OF_PRODUCT} AND ${IS_GOOD_LOAD}
  AND seq IN ${lastOfEach('fluid_state_runs', 'build, kind, state')} AND record LIKE '%"anomalies":[{%')`;

/** The last success of each kind stays, since one of them tells how fresh the data is; so does a history of anomalies. */
const OLD_RUNS = `fluid_state_runs WHERE ${OF_PRODUCT} AND started_at < $4 AND state <> 'running'
  AND seq NOT IN ${lastOfEach('fluid_state_runs', 'build')}
  AND NOT (state = 'succeeded' AND seq IN ${lastOfEach('fluid_state_runs', 'build, kind, state')})
  AND NOT (${IS_GOOD_LOAD} AND build IN ${WATCHED_BUILDS}
    AND seq IN ${lastOfEach('fluid_state_runs', 'build, kind, state', HISTORY_LENGTH)})`;
const OLD_CHECKS = `fluid_state_checks WHERE ${OF_PRODUCT} AND started_at < $4
  AND seq NOT IN ${lastOfEach('fluid_state_checks', 'coverage')}`;
const OLD_LOGS = `fluid_state_logs WHERE ${OF_PRODUCT} AND logged_at < $4`;
const OLD_COMMITS = `fluid_state_saved_commits WHERE ${OF_PRODUCT} AND committed_at < $4
  AND id NOT IN (SELECT id FROM fluid_state_last_commits WHERE ${OF_PRODUCT})`;

const STRAY_FACTS = `fluid_state_facts WHERE ${OF_PRODUCT} AND found_at < $4 AND revision <> ''
  AND revision NOT IN (SELECT revision FROM fluid_state_promotions WHERE ${OF_PRODUCT})`;

async function measure(read: Query, key: ProductKey, { runState, runLogs }: Cutoffs): Promise<Swept> {
  let bytes = 0;
  async function count(rows: string, cutoff: Date): Promise<number> {
    const [found] = await read(`SELECT count(*), sum(octet_length(record)) FROM ${rows}`, keyed(key, cutoff.getTime()));
    bytes += Number(found?.[1]);
    return Number(found?.[0]);
  }
  const runs = await count(OLD_RUNS, runState);
  const checks = await count(OLD_CHECKS, runState);
  const logs = await count(OLD_LOGS, runLogs);
  return { runs, checks, logs, bytes };
}

/** It adds up the very rows that it has dropped, so a run that ends meanwhile is neither lost nor counted twice. */
async function dropRuns(query: Query, key: ProductKey, cutoff: Date): Promise<void> {
  const amounts = ['runs', 'used_rows', 'used_bytes', 'used_milliseconds'];
  const dropped = await query(
    `DELETE FROM ${OLD_RUNS} RETURNING build, month, chargeback, ${amounts.slice(1)}`,
    keyed(key, cutoff.getTime()),
  );
  for (const alike of groupAlike(dropped, (row) => row.slice(0, 3))) {
    const totals = [3, 4, 5].map((column) => alike.reduce((sum, row) => sum + Number(row[column]), 0));
    await query(
      `INSERT INTO fluid_state_swept_usage AS kept VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
       ON CONFLICT (environment, product, major, month, build, chargeback)
       DO UPDATE SET ${amounts.map((amount) => `${amount} = kept.${amount} + excluded.${amount}`)}`,
      keyed(key, ...alike[0].slice(0, 3).map(String), alike.length, ...totals),
    );
  }
}

export function sweep({ read, write }: Database, key: ProductKey, cutoffs: Cutoffs, isDryRun: boolean): Promise<Swept> {
  if (isDryRun) return measure(read, key, cutoffs);
  return write(async ({ query, takeTurn }) => {
    await takeTurn('sweep');
    const swept = await measure(query, key, cutoffs);
    await dropRuns(query, key, cutoffs.runState);
    await query(`DELETE FROM ${OLD_CHECKS}`, keyed(key, cutoffs.runState.getTime()));
    await query(`DELETE FROM ${STRAY_FACTS}`, keyed(key, cutoffs.runState.getTime()));
    await query(`DELETE FROM ${OLD_COMMITS}`, keyed(key, cutoffs.runState.getTime()));
    await query(`DELETE FROM ${OLD_LOGS}`, keyed(key, cutoffs.runLogs.getTime()));
    return swept;
  });
}
