// Contracts whose build is the user's own code.
import { join } from 'node:path';
import { product } from './contracts.js';
import { ID, localAt, NOTE } from './landing.js';
import { installed, QUIET } from './servers/server.js';

/** A product `p` whose build `b` writes its expose `t`, in out.parquet. With `sql` the code is embedded. */
export function coded(
  engine,
  properties,
  { schema = [ID, NOTE], binding = localAt('out.parquet'), build = {}, ...top } = {},
) {
  const pattern = 'sql' in properties ? 'embedded-logic' : 'hybrid-reference';
  return product({ schema, expose: { binding }, builds: [{ id: 'b', pattern, engine, properties, ...build }], ...top });
}

export const IN_PLACE = { labels: { writes: 'in-place' } };

/** A Python that has pyarrow. */
export const WITH_PYTHON = { ...QUIET, FLUID_PYTHON: join(installed('pyiceberg'), 'bin', 'python') };
