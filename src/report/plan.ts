import type { Plan } from '../core/model/plan.js';
import { counted } from '../core/model/wording.js';
import { escapeMarkup, printable } from './summary.js';

function detailsOf(action: Plan['actions'][number]): string[] {
  if (action.op === 'provisionDataset') {
    const { effect, columns, alterations } = action.params;
    return effect === 'create' ? columns.map(({ name, type }) => `${name} ${type}`) : [...alterations];
  }
  const { reads, writes, hooks } = action.params;
  return [
    ...reads.map(({ from, since }) => `read ${from}${since === null ? '' : `, from ${since} on`}`),
    ...(hooks.length > 0 ? [`through ${hooks.join(', ')}`] : []),
    ...writes.map(
      ({ exposeId, how }) => `${{ replace: 'replace', append: 'append to', merge: 'merge into' }[how]} ${exposeId}`,
    ),
  ];
}

export function renderPlan({ contract_metadata, actions, obstacles, unenforced, planDigest }: Plan): string {
  const lines = [
    `${contract_metadata.id}: ${counted(actions.length, 'step')}, ${planDigest.slice(0, 19)}`,
    '',
    ...actions.flatMap((action) => [
      `${action.step}. ${action.description}`,
      ...detailsOf(action).map((line) => `     ${line}`),
    ]),
    ...(obstacles.length + unenforced.length > 0 ? [''] : []),
    ...obstacles.map(({ action_id, message }) => `apply would stop at ${action_id}: ${message}`),
    ...unenforced.map(({ key, reason }) => `not enforced: ${key}: ${reason}`),
  ];
  return `${lines.map(printable).join('\n')}\n`;
}

export function renderPlanPage(plan: Plan): string {
  const title = escapeMarkup(`Plan of ${plan.contract_metadata.id}`);
  return `<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n<title>${title}</title>\n<h1>${title}</h1>\n<pre>${escapeMarkup(renderPlan(plan))}</pre>\n</html>\n`;
}
