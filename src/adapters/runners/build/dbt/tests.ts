// dbt's tests as rules of the run.
import type { EngineTest, RuleStatus } from '../../../../api/index.js';
import { isTest, type Node, type Result } from './artifacts.js';

const STATUSES = new Map<string, RuleStatus>([
  ['pass', 'passed'],
  ['warn', 'failed'],
  ['fail', 'failed'],
  ['skipped', 'not_run'],
]);

function reasonOf({ kind }: Node, { status, message }: Result): string | null {
  if (status === 'pass') return null;
  if (status === 'skipped') return 'dbt skipped it, since something before it failed.';
  // The message of a unit test is a table of the rows.
  if (kind === 'unit_test' && status === 'fail') return 'The model did not give the expected rows.';
  return `${(message ?? `Its status is ${status}`).replace(/\s+/g, ' ').trim().replace(/\.$/, '')}.`;
}

/** `exposes` has each expose's name by the id of its node. A test of anything else is of the whole product. */
export function testsAmong(nodes: readonly Node[], exposes: ReadonlyMap<string, string>): EngineTest[] {
  const ran = nodes.flatMap((node) => (isTest(node) && node.result ? [{ node, result: node.result }] : []));
  const uses = new Map<string, number>();
  for (const { node } of ran) uses.set(node.name, (uses.get(node.name) ?? 0) + 1);
  return ran.map(({ node, result }) => {
    const [dataset, other] = node.subjects.flatMap((id) => exposes.get(id) ?? []);
    const isOwn = dataset !== undefined && other === undefined;
    // `warn_if` makes a test of the severity error warn, and `warn_error` makes one of the severity warn fail.
    const onlyWarns = result.status === 'warn' || (node.onlyWarns && result.status !== 'fail');
    const status = STATUSES.get(result.status) ?? 'errored';
    return {
      id: `dbt.${uses.get(node.name) === 1 ? node.name : node.id}`,
      dataset: isOwn ? dataset : null,
      columns: isOwn && node.column !== undefined ? [node.column.replace(/^(["`])(.*)\1$/s, '$2')] : [],
      kind: node.generic ?? node.kind,
      severity: onlyWarns ? 'degrading' : 'blocking',
      status,
      violations: status === 'failed' ? result.failures : 0,
      reason: reasonOf(node, result),
    };
  });
}
