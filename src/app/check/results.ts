import { absentColumns, renamesQuery, undeclaredColumns } from '../../core/checks/renames.js';
import { unrunnableVerdict } from '../../core/checks/verdict.js';
import { formatPosition } from '../../core/diagnostics/position.js';
import type { Contract, Dataset } from '../../core/model/contract.js';
import { type Gate, outcome } from '../../core/model/outcome.js';
import type { CheckResult, DatasetResult, RuleResult, Warning } from '../../core/model/results.js';
import type { Rule } from '../../core/model/rule.js';
import { counted, listed } from '../../core/model/wording.js';
import type { CheckedDataset, Judgement } from './check-dataset.js';

export interface DatasetReport {
  readonly summary?: DatasetResult;
  readonly rules: readonly RuleResult[];
  readonly warnings: readonly Warning[];
}

function toRuleResult(contract: Contract, dataset: Dataset | undefined, judgement: Judgement): RuleResult {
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
    unrunnableVerdict(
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
  const { frame, tally, engine } = scan;
  const { dataset, source } = frame;
  const absent = source.hasHeader || tally.rows > tally.malformed ? absentColumns(frame) : [];
  const isDemanded = (column: (typeof absent)[number]): boolean =>
    dataset.rules.some(
      ({ demand, columns }) => (demand.is === 'required' || demand.is === 'primaryKey') && columns.includes(column),
    );
  const optional = absent.filter((column) => !isDemanded(column));
  const undeclared = undeclaredColumns(frame).map(({ name }) => name);
  const renames = absent.length > 0 ? renamesQuery(frame) : undefined;
  const renamed = renames?.read((await engine.rows(renames.query))[0] ?? []) ?? [];

  const drift = [
    ...optional.map(
      (column) =>
        ({
          code: 'absent-column',
          columns: [column.label],
          message: `The optional column ${column.physicalName} is not in the data.`,
        }) as const,
    ),
    ...(undeclared.length > 0
      ? [
          {
            code: 'undeclared-columns',
            columns: undeclared,
            message: `The contract does not declare ${listed(undeclared, 50)}.`,
          } as const,
        ]
      : []),
  ];
  const drifted = (gate.strict ? drift : []).map(
    ({ code, columns, message }): RuleResult => ({
      id: [dataset.name, ...(code === 'absent-column' ? columns : []), code].join('.'),
      dataset: dataset.name,
      columns,
      kind: code,
      severity: 'degrading',
      status: 'failed',
      violations: 0,
      reason: message,
      samples: [],
      position: contract.source.locate(dataset.at),
    }),
  );
  const rules = [...judgements.map((judgement) => toRuleResult(contract, dataset, judgement)), ...drifted];

  const warnings: Omit<Warning, 'dataset'>[] = [
    ...renamed.map(
      ({ from, to }) =>
        ({ code: 'renamed-column', message: `${to.name} may be the renamed ${from.physicalName}.` }) as const,
    ),
    ...drift.map(({ code, message }) => ({ code, message })),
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
      columns: source.columns
        .filter((column) => !column.isPartition || dataset.columns.some((each) => each.physicalName === column.name))
        .map(({ name }) => name),
      absentColumns: absent.map(({ label }) => label),
      undeclaredColumns: undeclared,
    },
  };
}

function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, each) => total + each, 0);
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
