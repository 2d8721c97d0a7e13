// `promote`, `view`, `revisions` and `rollback`.
import { revisions, rollback } from '../app/status/history.js';
import { promote } from '../app/status/promote.js';
import { view } from '../app/status/view.js';
import { renderPromoted, renderRevisions, renderRollback, renderView } from '../report/status.js';
import { printing } from './printing.js';

export const runPromote = printing(promote, renderPromoted, ({ exitCode }) => exitCode);
export const runView = printing(view, renderView);
export const runRevisions = printing(revisions, renderRevisions);
export const runRollback = printing(rollback, renderRollback);
