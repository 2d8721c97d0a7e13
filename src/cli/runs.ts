// `runs status|logs|diff`, `stats`, `audit` and `retention sweep`.
import { audit } from '../app/runs/audit.js';
import { runsDiff, runsLogs, runsStatus } from '../app/runs/runs.js';
import { stats } from '../app/runs/stats.js';
import { sweepRetention } from '../app/runs/sweep.js';
import { renderAudit, renderLogs, renderRunsDiff, renderStats, renderStatus, renderSweep } from '../report/runs.js';
import { printing } from './printing.js';

export const runStatus = printing(runsStatus, renderStatus);
export const runLogs = printing(runsLogs, renderLogs);
export const runRunsDiff = printing(runsDiff, renderRunsDiff);
export const runStats = printing(stats, renderStats);
export const runAudit = printing(audit, renderAudit);
export const runSweep = printing(sweepRetention, renderSweep, ({ exitCode }) => exitCode);
