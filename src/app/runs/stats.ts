// `stats`: a month's usage against the budgets, and who is charged for it.
import type { ChargedUsage, StoredProduct } from '../../api/state.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import { groupAlike } from '../../core/model/group-by.js';
import { AMOUNTS, type BuildStats, type Stats, type Used } from '../../core/model/run-reports.js';
import type { Services } from '../services.js';
import type { StateOptions } from '../state.js';
import { withProducts } from './find-product.js';

export interface StatsOptions extends StateOptions {
  /** Such as `2026-06`, in UTC. By default, this one. */
  readonly month?: string | undefined;
}

function total(parts: readonly ChargedUsage[]): Used {
  const sum = (of: 'runs' | 'rows' | 'bytes' | 'seconds'): number => parts.reduce((all, part) => all + part[of], 0);
  return { runs: sum('runs'), rows: sum('rows'), bytes: sum('bytes'), minutes: sum('seconds') / 60 };
}

/** A build with a budget is listed before it has used any. */
function buildsOf(
  { product, environment, major, budgets }: StoredProduct,
  usage: readonly ChargedUsage[],
): BuildStats[] {
  const stated = new Map(Object.entries(budgets));
  return [...new Set([...stated.keys(), ...usage.map(({ build }) => build)])].sort().map((build) => {
    const used = total(usage.filter((part) => part.build === build));
    const budget = stated.get(build);
    return {
      product_id: product,
      environment,
      major,
      build_id: build,
      ...used,
      budget: budget
        ? {
            rows: budget.rows ?? null,
            bytes: budget.bytes ?? null,
            minutes: budget.minutes ?? null,
            on_exceed: budget.onExceed,
          }
        : null,
      exceeded: AMOUNTS.filter((amount) => used[amount] > (budget?.[amount] ?? Infinity)),
    };
  });
}

export async function stats(target: string | undefined, options: StatsOptions, services: Services): Promise<Stats> {
  const month = options.month ?? services.now().toISOString().slice(0, 7);
  if (!/^\d{4}-(0[1-9]|1[0-2])$/.test(month))
    throw new FluidError('usage', `"${month}" is not a month. Write one such as 2026-06.`);
  const found =
    (await withProducts(target, options, services, (state, products) =>
      Promise.all(products.map(async (product) => ({ product, usage: await state.chargedUsage(product, month) }))),
    )) ?? [];
  const charged = groupAlike(
    found.flatMap(({ usage }) => usage),
    ({ chargeback }) => chargeback,
  );
  return {
    month,
    builds: found.flatMap(({ product, usage }) => buildsOf(product, usage)),
    chargeback: charged.map((parts) => ({ labels: parts[0].chargeback, ...total(parts) })),
  };
}
