import type { Server } from '../../core/model/server.js';
import { knownKindOf } from './server-kind.js';
import { withOwnUrl } from './server-url.js';

/** What tells one server from another, with its default. On Spark, `database` is only a schema. */
const PLACE = {
  postgres: { host: undefined, port: '5432', database: undefined },
  other: { url: undefined, uri: undefined, host: undefined, port: undefined, catalog: undefined },
};

/** Whether one query can read the tables of both, as far as their settings show. */
export function isSameServer(a: Server | undefined, b: Server | undefined): boolean {
  if (a === undefined || b === undefined) return false;
  const kind = knownKindOf(a);
  if (kind === undefined || kind !== knownKindOf(b)) return false;
  const [one, other] = [withOwnUrl(a), withOwnUrl(b)];
  return Object.entries(PLACE[kind === 'postgres' ? kind : 'other']).every(
    ([key, usual]) => (one.setting(key) ?? usual) === (other.setting(key) ?? usual),
  );
}
