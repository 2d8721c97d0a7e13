// The newest rows that wait in a product's DLQ, fit to be shown on a screen.
import type { KeptDlqFile } from '../../api/state.js';
import { MASK } from '../../core/checks/samples.js';
import { asFinding } from '../../core/diagnostics/errors.js';
import { type Dataset, holdsSensitive } from '../../core/model/contract.js';
import type { DlqEntry } from '../../core/model/dlq.js';
import type { RejectedRow, RejectedRows } from '../../core/model/http-api.js';
import { shortened } from '../../core/model/wording.js';
import { newestPending } from '../operate/dlq.js';
import { find, type Look } from './look.js';

const LONGEST_VALUE = 500;

/** In a dataset with a sensitive column, a key that it does not declare may be that column under another name. */
function rowOf(entry: Omit<DlqEntry, 'status'>, dataset: Dataset): RejectedRow {
  const { id, run_id, stream, timestamp, reason, rules, columns, malformed } = entry;
  function isHidden(key: string): boolean {
    const column = dataset.columns.find((each) => [each.name, each.physicalName].includes(key));
    return column ? holdsSensitive(column) : dataset.columns.some(holdsSensitive);
  }
  const values = malformed ? { '(line)': malformed.text } : entry.record;
  const record = Object.entries(values).map(([key, value]) => {
    const text = typeof value === 'string' ? value : JSON.stringify(value);
    return [key, value === null ? null : isHidden(key) ? MASK : shortened(text, LONGEST_VALUE)];
  });
  return {
    id,
    run_id,
    stream,
    timestamp,
    reason,
    rules,
    columns,
    asset: dataset.name,
    record: Object.fromEntries(record),
  };
}

const rowsIn = (files: readonly KeptDlqFile[], holds: KeptDlqFile['holds']): number =>
  files.reduce((sum, file) => sum + (file.holds === holds ? file.rows : 0), 0);

export async function rejectedOf(ref: string, look: Look, limit: number): Promise<RejectedRows> {
  const { live } = look;
  const { promotion, contract } = find(ref, look).standing;
  const { services, options } = live;
  const kept = await live.board.use(async (state) => (await state?.dlqFiles(promotion)) ?? []);
  const files = kept.filter(({ status }) => status === 'live');
  const total = Math.max(0, rowsIn(files, 'rejected') - rowsIn(files, 'resolved'));
  if (total === 0) return { rows: [], total, warnings: [] };

  const { offers } = live.loadedOf(promotion);
  const [rows, warnings]: [RejectedRow[], string[]] = [[], []];
  await live.inTurn(async () => {
    const bench = await services.openWorkbench({ memoryLimit: options.memoryLimit });
    try {
      for (const dataset of (offers[0]?.contract ?? contract).datasets) {
        const own = files.filter(({ expose }) => expose === dataset.name);
        const entries = await newestPending({ services, options, bench }, dataset, own, limit, (line) =>
          warnings.push(line),
        );
        rows.push(...entries.map((entry) => rowOf(entry, dataset)));
      }
    } catch (error) {
      warnings.push(asFinding(error).message);
    } finally {
      await bench.close();
    }
  });
  return { rows: rows.sort((a, b) => b.timestamp.localeCompare(a.timestamp)).slice(0, limit), total, warnings };
}
