// Recorded checks, and the profiles by which anomalies and drift are judged.
import type { StateStore } from '../../api/state.js';
import { ALL, type Database, keyed, matching, OF_PRODUCT, records } from './database.js';

type Checks = Pick<StateStore, 'saveCheck' | 'checks' | 'addProfile' | 'profiles'>;

const KEPT_PROFILES = 30;
const SERIES = `fluid_state_profiles WHERE ${OF_PRODUCT} AND dataset = $4 AND origin = $5`;

export function createChecks({ read, write }: Database): Checks {
  return {
    async saveCheck(key, check) {
      await write(({ query }) =>
        query(
          `INSERT INTO fluid_state_checks (environment, product, major, coverage, started_at, record)
           VALUES ($1, $2, $3, $4, $5, $6)`,
          keyed(key, check.coverage, Date.parse(check.result.startedAt), JSON.stringify(check)),
        ),
      );
    },

    checks(key, { coverage, limit = ALL } = {}) {
      const { conditions, values } = matching(keyed(key, limit), { coverage });
      return records(
        read,
        `SELECT record FROM fluid_state_checks WHERE ${OF_PRODUCT} ${conditions} ORDER BY started_at DESC, seq DESC LIMIT $4`,
        values,
      );
    },

    addProfile: (key, { dataset, origin }, profile) =>
      write(async ({ query }) => {
        const series = keyed(key, dataset, origin);
        const run = profile.run ?? null;
        await query(`DELETE FROM ${SERIES} AND run = $6`, [...series, run]);
        await query(
          `INSERT INTO fluid_state_profiles (environment, product, major, dataset, origin, run, record)
           VALUES ($1, $2, $3, $4, $5, $6, $7)`,
          [...series, run, JSON.stringify(profile)],
        );
        await query(
          `DELETE FROM ${SERIES} AND seq NOT IN (SELECT seq FROM ${SERIES} ORDER BY seq DESC LIMIT ${KEPT_PROFILES})`,
          series,
        );
      }),

    profiles: (key, { dataset, origin }) =>
      records(read, `SELECT record FROM ${SERIES} ORDER BY seq`, keyed(key, dataset, origin)),
  };
}
