// What a promotion and a rollback share.
import type { Git } from '../../api/git.js';
import type { State } from '../../api/status-store.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import type { Promotion } from '../../core/model/promotion.js';
import { firstSet } from '../../core/model/variable.js';
import type { Services } from '../services.js';

export async function promoterOf(
  named: string | undefined,
  git: Git | undefined,
  { variables }: Services,
): Promise<string> {
  const stated = named || firstSet(variables, 'FLUID_PROMOTER', 'GITHUB_ACTOR', 'GITLAB_USER_LOGIN');
  return stated ?? (await git?.user()) ?? firstSet(variables, 'USER', 'USERNAME') ?? 'unknown';
}

export async function store(state: State, promotions: readonly Promotion[]): Promise<void> {
  if (promotions.length > 0 && !(await state.promote(promotions)))
    throw new FluidError(
      'write-conflict',
      'Another promotion of the same product came first. Nothing was changed: run this again.',
    );
}
