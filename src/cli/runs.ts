// `runs status|logs|diff`, `stats`, `audit` and `retention sweep`.
import { audit } from '../app/runs/audit.js';
import { runsDiff, runsLogs, runsStatus } from '../app/runs/runs.js';
import { stats } from '../app/runs/stats.js';
import { sweepRetention } from '../app/runs/sweep.js';
import type { Services } from '../app/services.js';
import { renderJson } from '../report/json.js';
import { renderAudit, renderLogs, renderRunsDiff, renderStats, renderStatus, renderSweep } from '../report/runs.js';
import type { Host } from './host.js';

/** A command that prints what a use case answers. */
function printing<Target, Options, Answer>(
  ask: (target: Target, options: Options, services: Services) => Promise<Answer>,
  render: (answer: Answer, colour: boolean) => string,
  exitCodeOf: (answer: Answer) => number = () => 0,
): (target: Target, flags: Options & { readonly json?: boolean }, host: Host) => Promise<number> {
  return async (target, flags, { services, signal, stdout, allowsColour }) => {
    const answer = await ask(target, { ...flags, signal }, await services());
    stdout.stream.write(flags.json ? renderJson(answer) : render(answer, allowsColour && stdout.isInteractive));
    return exitCodeOf(answer);
  };
}

export const runStatus = printing(runsStatus, renderStatus);
export const runLogs = printing(runsLogs, renderLogs);
export const runRunsDiff = printing(runsDiff, renderRunsDiff);
export const runStats = printing(stats, renderStats);
export const runAudit = printing(audit, renderAudit);
export const runSweep = printing(sweepRetention, renderSweep, ({ exitCode }) => exitCode);
