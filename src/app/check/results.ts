import { findDrift } from '../../core/checks/drift.js';
import { renamesQuery } from '../../core/checks/renames.js';
import { lackingHistory, unrunnableVerdict } from '../../core/checks/verdict.js';
import { formatPosition } from '../../core/diagnostics/position.js';
import type { Contract, Dataset } from '../../core/model/contract.js';
import { type Gate, outcome } from '../../core/model/outcome.js';
import type { CheckResult, DatasetResult, RuleResult, Warning } from '../../core/model/results.js';
import { MISSING_TABLE } from '../../core/model/results.js';
import type { Rule } from '../../core/model/rule.js';
import { sum } from '../../core/model/sum.js';
import { counted } from '../../core/model/wording.js';
import type { CheckedDataset, Judgement } from './check-dataset.js';

export interface DatasetReport {
  readonly summary?: DatasetResult;
  readonly rules: readonly RuleResult[];
  readonly warnings: readonly Warning[];
}

export function toRuleResult(contract: Contract, dataset: Dataset | undefined, judgement: Judgement): RuleResult {
  const { rule, status, violations, reason, samples = [], blamesRows: _, ...details } = judgement;
  return {
    id: rule.id,
    dataset: dataset?.name ?? null,
    columns: rule.columns.map(({ label }) => label),
    kind: rule.kind,
    severity: rule.severity,
    status,
    violations,
    reason,
    samples,
    ...(rule.description !== undefined && { description: rule.description }),
    ...details,
    position: contract.source.locate(rule.at),
  };
}

/** Rules that no data is read for. Those that could have run get `reason`. */
export function reportUnread(contract: Contract, dataset: Dataset | undefined, reason: string): DatasetReport {
  const judge = ({ demand }: Rule): ReturnType<typeof unrunnableVerdict> =>
    demand.is === 'history'
      ? lackingHistory(reason)
      : unrunnableVerdict(
          demand.is === 'unrunnable'
            ? { status: demand.status, message: demand.reason }
            : { status: 'not_run', message: reason },
        );
  return {
    rules: (dataset ?? contract).rules.map((rule) => toRuleResult(contract, dataset, { ...judge(rule), rule })),
    warnings: [],
  };
}

export async function reportDataset(
  contract: Contract,
  { scan, judgements }: CheckedDataset,
  gate: Gate,
): Promise<DatasetReport> {
  const { frame, counts: tally, engine } = scan;
  const { dataset, source } = frame;
  const drift = findDrift(frame, tally.rows - tally.malformed);
  const renames = drift.absent.length > 0 && !drift.hidesNames ? renamesQuery(frame) : undefined;
  const renamed = renames?.read((await engine.rows(renames.query))[0] ?? []) ?? [];

  const unstated = (
    kind: string,
    columns: readonly string[],
    verdict: Pick<RuleResult, 'severity' | 'status' | 'reason'>,
  ): RuleResult => ({
    id: [dataset.name, ...(kind === 'absent-column' ? columns : []), kind].join('.'),
    dataset: dataset.name,
    columns,
    kind,
    ...verdict,
    violations: 0,
    samples: [],
    position: contract.source.locate(dataset.at),
  });
  const rules = judgements.map((judgement) => toRuleResult(contract, dataset, judgement));
  for (const { code, columns, message } of gate.strict ? drift.notes : []) {
    rules.push(unstated(code, columns, { severity: 'degrading', status: 'failed', reason: message }));
  }
  if (drift.isUnrecognised) {
    const reason = 'The data has none of the declared columns, so no value was checked.';
    rules.push(unstated('columns', drift.absent, { severity: 'blocking', status: 'not_run', reason }));
  }
  const delivered = source.columns.filter(
    ({ name, isPartition }) => !isPartition || dataset.columns.some((each) => each.physicalName === name),
  );

  const warnings: Omit<Warning, 'dataset'>[] = [
    ...renamed.map(
      ({ from, to }) =>
        ({ code: 'renamed-column', message: `${to.name} may be the renamed ${from.physicalName}.` }) as const,
    ),
    ...drift.notes,
    ...source.warnings(),
    ...(frame.where === undefined
      ? []
      : [{ code: 'filtered-rows', message: `--where left ${counted(tally.filteredOut, 'row')} unchecked.` } as const]),
  ];
  return {
    rules,
    warnings: warnings.map(({ code, message }) => ({ code, dataset: dataset.name, message })),
    summary: {
      name: dataset.name,
      status: outcome(rules, gate).status,
      rows: tally.rows,
      violations: sum(rules.map(({ violations }) => violations)),
      files: source.files,
      columns: drift.hidesNames ? drift.undeclared : delivered.map(({ name }) => name),
      absentColumns: drift.absent,
      undeclaredColumns: drift.undeclared,
    },
  };
}

/** A table that is not there fails the check, and none of its rules can run. */
export function reportMissing(contract: Contract, dataset: Dataset, table: string): DatasetReport {
  const reason = `The table ${table} does not exist.`;
  const exists: RuleResult = {
    id: `${dataset.name}.${MISSING_TABLE}`,
    dataset: dataset.name,
    columns: [],
    kind: MISSING_TABLE,
    severity: 'blocking',
    status: 'failed',
    violations: 1,
    reason,
    samples: [],
    position: contract.source.locate(dataset.at),
  };
  return {
    rules: [exists, ...reportUnread(contract, dataset, reason).rules],
    warnings: [],
    summary: {
      name: dataset.name,
      status: 'failed',
      rows: 0,
      violations: 1,
      files: [],
      columns: [],
      absentColumns: dataset.columns.map(({ label }) => label),
      undeclaredColumns: [],
    },
  };
}

export function assemble(
  contract: Contract,
  reports: readonly DatasetReport[],
  gate: Gate,
  time: { started: Date; finished: Date },
): CheckResult {
  const all = [...reports, reportUnread(contract, undefined, 'It names no dataset.')];
  const rules = all.flatMap((report) => report.rules);
  const datasets = all.flatMap((report) => report.summary ?? []);
  const ownWarnings = contract.warnings.map(
    (finding): Warning => ({
      code: 'contract',
      dataset: null,
      message: `${formatPosition(finding)} ${finding.message}`,
    }),
  );
  return {
    contract: { id: contract.id, version: contract.version ?? null, file: contract.source.file },
    ...outcome(rules, gate),
    strict: gate.strict,
    rows: sum(datasets.map(({ rows }) => rows)),
    violations: sum(rules.map(({ violations }) => violations)),
    rules,
    datasets,
    warnings: [...all.flatMap((report) => report.warnings), ...ownWarnings],
    startedAt: time.started.toISOString(),
    durationMs: time.finished.getTime() - time.started.getTime(),
  };
}
