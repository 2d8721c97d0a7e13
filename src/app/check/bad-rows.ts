import { ROWS_PER_FILE } from '../../core/checks/judged-rows.js';
import { rejectsQuery } from '../../core/checks/rejects.js';
import { readMalformed, toSample } from '../../core/checks/samples.js';
import type { Reject } from '../../core/model/results.js';
import type { CheckedDataset } from './check-dataset.js';
import { asTexts, placeOfFirst } from './evidence.js';

/** Every row that a failed rule blames, once, in batches and in order. */
export async function* badRows(checked: readonly CheckedDataset[]): AsyncIterable<Reject[]> {
  for (const { scan, culprits } of checked.filter((each) => each.culprits.length > 0)) {
    const { frame, record } = scan;
    const { query, layout } = rejectsQuery(scan.judged, [...record.values()], culprits);
    const place = await scan.placer();
    for await (const rows of scan.engine.stream(query)) {
      yield rows.map((row): Reject => {
        const at = place(BigInt(String(row[0])) * ROWS_PER_FILE + BigInt(String(row[1])));
        const texts = asTexts(row);
        const hits = layout.filter(({ isHit }) => row[isHit] === true);
        const reasons = hits.map(({ measure: { rule, flag, key }, first, values }) => {
          const shown = (first === undefined ? flag : key)?.shown ?? [];
          const byKey = first === undefined ? {} : { byKey: { first: placeOfFirst(row[first], place) } };
          return {
            rule: rule.id,
            message: toSample(frame, rule, {
              ...at,
              ...byKey,
              shown,
              values: values.map((index) => texts[index] ?? null),
            }).message,
          };
        });
        const unread = hits.find(({ measure }) => measure.rule.demand.is === 'readable')?.values[0];
        return {
          ...at,
          dataset: frame.dataset.name,
          reasons,
          record: new Map([...record.keys()].map((name, index) => [name, texts[2 + index] ?? null])),
          malformed: unread === undefined ? undefined : readMalformed(texts[unread] ?? ''),
        };
      });
    }
  }
}
