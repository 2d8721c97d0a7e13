// A source may put anything in dlt's state, and a checkpoint must hold no secret.
import { isMapping, type Json, type RunContext } from '../../../../api/index.js';
import type { Connection } from './source.js';

/** The keys of a table are its columns, whose names a state does hold. */
const SECRET_KEY = /(password|passphrase|secret|token|(?<!(primary|merge|sort|cursor|replication|partition)_?)key)$/i;
/** A shorter one could be in any state by chance. */
const SHORTEST = 8;

/** The secrets among settings, by their names or by the references that stood in their places. */
function secretsIn(revealed: unknown, written: unknown, key = ''): string[] {
  if (typeof revealed === 'string') return SECRET_KEY.test(key) || isMapping(written) ? [revealed] : [];
  const writtenAt = (name: string): unknown => Object(written)[name];
  return Object.entries(revealed ?? {}).flatMap(([name, each]) => secretsIn(each, writtenAt(name), name));
}

export interface Watched {
  /** The same, but that it notes each secret that passes. */
  readonly context: RunContext;
  holdsSecret(state: string): boolean;
}

export function watchSecrets(given: RunContext, { settings, secret }: Connection): Watched {
  // What the contract does not have as one value has come from a reference.
  const written = Object.fromEntries(Object.keys(settings).map((key) => [key, given.source.written[key] ?? {}]));
  const secrets = [secret ?? '', ...secretsIn(settings, written)];
  return {
    context: {
      ...given,
      async reveal(options: Json) {
        const revealed = await given.reveal(options);
        secrets.push(...secretsIn(revealed, options));
        return revealed;
      },
      conceal(value) {
        secrets.push(value);
        given.conceal(value);
      },
    },
    holdsSecret: (state) =>
      secrets.some((each) => each.length >= SHORTEST && state.includes(JSON.stringify(each).slice(1, -1))),
  };
}
