// A draft as an ODCS 3.2 document.
import type { Mapping } from '../../model/document.js';
import type { ColumnDraft, DatasetDraft, Draft } from '../../model/draft.js';
import { constraintsOf } from '../../model/promises.js';
import type { Loss } from '../conversion.js';
import { queryOf } from './predicate-query.js';
import { memberKeys, optionsFor, typedValues, unlessEmpty } from './write-constraint.js';
import { oneOrList, writeReference } from './write-reference.js';
import { localServer } from './write-server.js';
import { writeType } from './write-type.js';

export function writeDraft(draft: Draft, name: string): { document: Mapping; losses: Loss[] } {
  const losses: Loss[] = [];
  const document = {
    apiVersion: 'v3.2.0',
    kind: 'DataContract',
    id: identifierOf(name),
    name,
    version: '0.1.0',
    status: 'draft',
    description: draft.description === undefined ? undefined : { purpose: draft.description },
    servers: draft.files && [localServer('local', draft.files.path, draft.files.settings)],
    schema: draft.datasets.map((dataset) => writeObject(dataset, losses)),
  };
  return { document, losses };
}

/** A name in the letters that every format takes in an id. */
export function identifierOf(name: string): string {
  const plain = name.normalize('NFKD').replace(/\p{M}/gu, '');
  return plain.replace(/[^\w.-]+/g, '_').replace(/^[.-]+|[.-]+$/g, '') || '_';
}

function writeObject(dataset: DatasetDraft, losses: Loss[]): Mapping {
  const { name, key = [] } = dataset;
  const relationships = (dataset.foreignKeys ?? []).flatMap((foreignKey) => {
    const side = (holder: string, columns: readonly string[]): unknown =>
      oneOrList(columns.map((column) => writeReference({ steps: [holder, column] })));
    const [from, to] = [side(name, foreignKey.columns), side(foreignKey.dataset, foreignKey.to)];
    if (from && to) return [{ from, to }];
    losses.push({
      kind: 'dropped',
      subject: name,
      message: `ODCS cannot spell the names in the foreign key to ${foreignKey.dataset}.`,
    });
    return [];
  });
  return {
    name,
    physicalName: dataset.physicalName,
    description: dataset.description,
    tags: unlessEmpty(dataset.tags),
    properties: dataset.columns.map((column) => {
      const position = key.indexOf(column.name) + 1;
      const keyPart = position > 0 && { primaryKey: true, primaryKeyPosition: key.length > 1 ? position : undefined };
      return { ...writeProperty(column, `${name}.${column.name}`, losses), ...keyPart };
    }),
    relationships: unlessEmpty(relationships),
    quality: unlessEmpty([
      ...(dataset.uniqueKeys ?? []).map((properties) => ({
        metric: 'duplicateValues',
        arguments: { properties },
        mustBe: 0,
      })),
      ...(dataset.predicates ?? []).map((predicate) => ({
        name: predicate.name,
        type: 'sql',
        query: queryOf(predicate.sql, false),
        mustBe: 0,
      })),
    ]),
  };
}

function writeProperty(column: ColumnDraft, subject: string, losses: Loss[]): Mapping {
  const { promises = {}, children = [] } = column;
  const { logicalType, physicalType, options } = writeType(column);
  const quality: Mapping[] = [];
  for (const constraint of constraintsOf(promises).filter(({ is }) => is !== 'enum')) {
    const stated = optionsFor(constraint, logicalType);
    if (constraint.is === 'pattern' && (stated === undefined || 'pattern' in options))
      quality.push({ metric: 'invalidValues', arguments: { pattern: constraint.pattern }, mustBe: 0 });
    else if (stated) Object.assign(options, stated);
    else
      losses.push({
        kind: 'dropped',
        subject,
        message: `ODCS has no ${constraint.is} rule for a column of the type ${column.type.kind}.`,
      });
  }
  if (promises.values?.length === 0)
    quality.push({ metric: 'invalidValues', arguments: { validValues: [] }, mustBe: 0 });
  const members = children.map((child) => ({
    role: child.role ?? 'field',
    property: writeProperty(child, `${subject}.${child.name}`, losses),
  }));
  return {
    name: column.name,
    logicalType,
    physicalType,
    description: column.description,
    required: promises.required,
    unique: promises.unique,
    tags: unlessEmpty(column.tags),
    logicalTypeOptions: unlessEmpty(options),
    enum: unlessEmpty(typedValues(promises.values ?? [], column.type).map((value) => ({ value }))),
    quality: unlessEmpty(quality),
    ...memberKeys(members, logicalType),
  };
}
