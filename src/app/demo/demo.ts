// Builds a small shop to try things on: a repository, three promoted products, and a week of loads.
import { FluidError } from '../../core/diagnostics/errors.js';
import { apply } from '../apply/apply.js';
import type { Services } from '../services.js';
import { promote } from '../status/promote.js';
import { CONTRACTS } from './contracts.js';
import { ARTICLES_CSV, ordersCsv } from './deliveries.js';

const DAYS = 7;
const DAY = 86_400_000;
/** Written last, so that a folder that has it is a whole demo. */
const MARK = '.fluid/demo';

export interface Demo {
  readonly folder: string;
  readonly stateRoot: string;
  /** False where the folder held the demo already, which is then left as it is. */
  readonly isNew: boolean;
}

export async function buildDemo(given: string, signal: AbortSignal, services: Services): Promise<Demo> {
  const { files } = services;
  const folder = files.label(given);
  const inside = (path: string): string => `${folder}/${path}`;
  const stateRoot = inside('.fluid');
  if (await files.kindOf(inside(MARK))) return { folder, stateRoot, isNew: false };

  await services.createRepository(
    folder,
    new Map([...CONTRACTS, ['.gitignore', 'alerts.ndjson\ndata/\nraw/\n']]),
    'Describe the shop',
  );
  const daysAgo = (days: number): Services => ({
    ...services,
    now: () => new Date(services.now().getTime() - days * DAY),
  });
  const options = { stateRoot, signal };
  const promoted = await promote([inside('contracts')], { ...options, promoter: 'fluid demo' }, daysAgo(DAYS));
  if (promoted.exitCode !== 0) throw new TypeError(`The demo was not promoted: ${promoted.contracts[0]?.reason}`);

  await files.write(inside('raw/articles.csv'), [ARTICLES_CSV]);
  for (let day = 0; day < DAYS; day++) {
    const then = daysAgo(DAYS - 1 - day);
    await files.write(inside(`raw/orders-${day + 1}.csv`), [ordersCsv(day, then.now())]);
    for (const contract of CONTRACTS.keys()) {
      const { error, error_code: code } = await apply(inside(contract), options, then);
      if (error !== null)
        throw code === 'internal' || code === null ? new TypeError(error) : new FluidError(code, error);
    }
  }
  await files.write(inside(MARK), []);
  return { folder, stateRoot, isNew: true };
}
