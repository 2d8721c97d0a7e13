// The service levels that status judges, as both formats state them.
import { decimal, parseDecimal } from '../model/decimal.js';
import { type Demand, notRun, type ServiceTarget } from '../model/rule.js';

/** Undefined unless it is a percentage, such as `99.9%` or `99.9 percent`. */
export function availabilityOf(written: string): ServiceTarget | undefined {
  const [, number = ''] = /^([\d.]+)\s*(?:%|percent(?:age)?|pct)(?:\s|$)/i.exec(written) ?? [];
  const percent = parseDecimal(number);
  return percent && Number(number) <= 100
    ? { is: 'availability', share: decimal(percent.units, percent.scale + 2) }
    : undefined;
}

export function leftToStatus(target: ServiceTarget | undefined): Demand {
  const reason = 'A delivery cannot show this service level.';
  if (target === undefined) return notRun(reason);
  const by = target.is === 'errorBudget' ? 'the last load' : 'recorded checks';
  return notRun(`${reason} The status of the promoted product judges it by ${by}.`);
}
