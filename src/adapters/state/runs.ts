// Products, their runs, and what those have logged and used.
import type { StateStore } from '../../api/state.js';
import { type Database, keyed, matching, OF_PRODUCT, records } from './database.js';

type Runs = Pick<StateStore, 'saveProduct' | 'products' | 'saveRun' | 'runs' | 'usage' | 'addLogs'>;

const USED = 'used_rows, used_bytes, used_milliseconds';

export function createRuns({ read, write }: Database): Runs {
  return {
    async saveProduct(product) {
      await write(({ query }) =>
        query(
          `INSERT INTO fluid_state_products VALUES ($1, $2, $3, $4)
           ON CONFLICT (environment, product, major) DO UPDATE SET record = excluded.record`,
          keyed(product, JSON.stringify(product)),
        ),
      );
    },

    products(id) {
      const { conditions, values } = matching([], { product: id });
      return records(
        read,
        `SELECT record FROM fluid_state_products WHERE 1 = 1 ${conditions} ORDER BY major DESC, product, environment`,
        values,
      );
    },

    async saveRun(key, run) {
      const started = new Date(run.started_at);
      const labels = Object.entries(run.facets.chargeback).sort(([one], [other]) => (one < other ? -1 : 1));
      const columns = {
        build: run.build_id,
        kind: run.kind,
        state: run.state,
        started_at: started.getTime(),
        month: started.toISOString().slice(0, 7),
        chargeback: JSON.stringify(Object.fromEntries(labels)),
        used_rows: run.records_read - run.records_skipped,
        used_bytes: Math.round(run.bytes),
        used_milliseconds: Math.round(run.duration_seconds * 1000),
        record: JSON.stringify(run),
      };
      const names = Object.keys(columns);
      const values = keyed(key, run.run_id, ...Object.values(columns));
      await write(({ query }) =>
        query(
          `INSERT INTO fluid_state_runs (environment, product, major, id, ${names})
           VALUES (${values.map((_, index) => `$${index + 1}`)})
           ON CONFLICT (environment, product, major, id) DO UPDATE SET ${names.map((name) => `${name} = excluded.${name}`)}`,
          values,
        ),
      );
    },

    runs(key, { id, build, state, kind, limit = Number.MAX_SAFE_INTEGER } = {}) {
      const { conditions, values } = matching(keyed(key, limit), { id, build, state, kind });
      return records(
        read,
        `SELECT record FROM fluid_state_runs WHERE ${OF_PRODUCT} ${conditions} ORDER BY started_at DESC, seq DESC LIMIT $4`,
        values,
      );
    },

    async usage(key, build, month) {
      const of = `WHERE ${OF_PRODUCT} AND build = $4 AND month = $5`;
      const [row] = await read<Record<string, unknown>>(
        `SELECT sum(used_rows) AS used_rows, sum(used_bytes) AS used_bytes, sum(used_milliseconds) AS used_milliseconds
         FROM (SELECT ${USED} FROM fluid_state_runs ${of} UNION ALL SELECT ${USED} FROM fluid_state_swept_usage ${of}) AS used`,
        keyed(key, build, month),
      );
      return {
        rows: Number(row?.used_rows),
        bytes: Number(row?.used_bytes),
        seconds: Number(row?.used_milliseconds) / 1000,
      };
    },

    async addLogs(key, entries) {
      if (entries.length === 0) return;
      await write(async ({ query }) => {
        for (const entry of entries)
          await query(
            `INSERT INTO fluid_state_logs (environment, product, major, run, component, logged_at, record)
             VALUES ($1, $2, $3, $4, $5, $6, $7)`,
            keyed(key, entry.run_id, entry.component, Date.parse(entry.timestamp), JSON.stringify(entry)),
          );
      });
    },
  };
}
