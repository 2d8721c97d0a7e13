import type { Column } from '../../model/contract.js';
import { allColumns } from '../../model/contract.js';
import { resolveReference } from '../../model/reference.js';
import { BOTH, CONSUMER, type DatasetRule, type DatasetSide, PRODUCER, wasAndIs, without } from '../rule.js';

export const keys: DatasetRule = function* ({ before, after, labelOf }) {
  const spell = (columns: readonly Column[]): string => columns.map(labelOf).sort().join('+');
  const [was, is] = [before, after].map(({ promises }) => spell(promises.key) || undefined);
  if (was !== is) {
    const [way, breaks] =
      was === undefined ? ['added', PRODUCER] : is === undefined ? ['removed', CONSUMER] : ['changed', BOTH];
    yield {
      kind: `primary_key_${way}`,
      description: `primary key ${wasAndIs(was, is)}`,
      before: was,
      after: is,
      breaks,
    };
  }

  // A column that came or went is reported as that.
  const [old, current] = [before, after].map(({ dataset }) => new Set(allColumns(dataset.columns).map(labelOf)));
  const stays = (columns: readonly Column[]): boolean =>
    columns.some((column) => old?.has(labelOf(column)) && current?.has(labelOf(column)));
  const uniques = ({ dataset, promises }: DatasetSide): string[] =>
    [
      ...promises.uniqueKeys,
      ...allColumns(dataset.columns).flatMap((column) => (promises.of(column).unique ? [[column]] : [])),
    ]
      .filter(stays)
      .map(spell);
  for (const subject of without(uniques(after), [...uniques(before), was ?? '']))
    yield {
      kind: 'unique_added',
      subject,
      description: 'must now be unique',
      before: false,
      after: true,
      breaks: PRODUCER,
    };
  for (const subject of without(uniques(before), [...uniques(after), is ?? '']))
    yield {
      kind: 'unique_removed',
      subject,
      description: 'may now repeat',
      before: true,
      after: false,
      breaks: CONSUMER,
    };

  const links = ({ contract, promises }: DatasetSide): string[] =>
    promises.foreignKeys
      .filter(({ columns }) => stays(columns))
      .map(({ columns, to }) => {
        const targets = to.map((reference) => {
          const found = reference.file === undefined ? resolveReference(contract.datasets, reference) : undefined;
          return found ? `${found.dataset.name}.${found.column.label}` : reference.text;
        });
        return `${columns.map(labelOf).join('+')}->${targets.join('+')}`;
      });
  for (const subject of without(links(after), links(before)))
    yield { kind: 'foreign_key_added', subject, description: 'is a new foreign key', breaks: PRODUCER };
  for (const subject of without(links(before), links(after)))
    yield { kind: 'foreign_key_removed', subject, description: 'is no longer a foreign key', breaks: CONSUMER };
};
