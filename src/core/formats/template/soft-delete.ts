// What a contract needs so that its deleted rows are flagged, as a template of its own.
import { type Column, type Contract, type Dataset, primaryKeyOf } from '../../model/contract.js';
import { type Mapping, Spelled, valueAt } from '../../model/document.js';
import { SOFT_DELETE_TAGS as TAGS, taggedWith } from '../../model/soft-delete.js';
import { Entry } from '../entry.js';
import { inheriting } from '../lakelogic/document.js';
import { strategyOf } from '../lakelogic/fields.js';
import { FINDS_MISSING, softDeleteOf } from '../lakelogic/soft-delete.js';
import { Styled } from '../yaml/styled.js';

export interface Additions {
  readonly template: Mapping;
  readonly notes: readonly string[];
}

const FLAG = { name: 'is_deleted', type: 'boolean', description: 'Whether the row has been deleted at its source.' };
const TIME = { name: 'deleted_at', type: 'timestamp', description: 'When the row was found to be deleted.' };

/** The names that change feeds give to the column that says what happened to a row. */
const OPERATION = /^_*(cdc_)?(op|operation|change_type)$/i;

const inBrackets = (items: readonly unknown[]): Styled => new Styled(items, { padding: '' });
const NOTHING: Additions = { template: {}, notes: [] };
const declares = ({ columns }: Dataset, column: string): boolean => columns.some(({ name }) => name === column);
const leftAlone = (note: string): Additions => ({ template: {}, notes: [note] });

/** A column of the usual name serves if it is of the right type. */
function nameFor({ columns }: Pick<Dataset, 'columns'>, { name, type }: typeof FLAG): string {
  const same = columns.find(({ physicalName }) => physicalName.toLowerCase() === name);
  if (same === undefined) return name;
  return same.type.kind === type ? same.name : nameFor({ columns }, { ...FLAG, name: `_${name}`, type });
}

function operationOf({ columns }: Dataset): Column | undefined {
  return columns.find(({ name, type }) => OPERATION.test(name) && type.kind === 'string');
}

const byOperation = ({ name }: Dataset, operation: string): string =>
  `A row of ${name} is flagged when its ${operation} says that it is deleted.`;

const byAbsence = ({ name }: Dataset): string => `A row of ${name} is flagged when its key is no longer in the source.`;

const onlyBySource = ({ name }: Dataset, reason: string, flag: string): string =>
  `${name} ${reason}, so a row that leaves its source is not flagged. One that comes with ${flag} set is.`;

const toReaders = ({ name }: Dataset, flag: string, contractId: string): string =>
  `Readers of ${name} will now see flagged rows, and need "${flag} IS NOT TRUE" to leave them out. List them with: fluid impact ${/^[\w.:-]+$/.test(contractId) ? contractId : 'TABLE'}`;

function forExpose(contract: Contract, dataset: Dataset): Additions {
  const { name, id, columns } = dataset;
  const builds = contract.product.builds.filter(
    ({ outputs }) => outputs.length === 0 || outputs.some(({ value }) => value === id),
  );
  if (taggedWith(dataset, TAGS.flag).length > 0) return NOTHING;
  if (columns.length === 0) return leftAlone(`${name} declares no columns, so it gets no soft delete.`);
  if (builds.some(({ acquisition }) => acquisition === undefined))
    return leftAlone(`${name} is made by a build that fills every column itself, so it gets no soft delete.`);

  const [flag, time] = [nameFor(dataset, FLAG), nameFor(dataset, TIME)];
  const operation = builds.length > 0 ? operationOf(dataset) : undefined;
  const [build, ...others] = builds;
  const mode = build?.acquisition?.mode?.value ?? 'full_refresh';
  const streams = valueAt(contract.source.document, [...(build?.at ?? []), 'properties', 'source', 'streams']);
  const outputs = build?.outputs.length || contract.datasets.length;
  const isShared = others.length > 0 || (Array.isArray(streams) && streams.length > outputs);
  const [seeksMissing, note] = ((): [boolean, string] => {
    if (build === undefined)
      return [false, `${name} has no build, so whoever writes it must fill ${flag} and ${time}.`];
    if (operation) return [false, byOperation(dataset, operation.name)];
    if (primaryKeyOf(dataset).length === 0) return [false, onlyBySource(dataset, 'has no primary key', flag)];
    if (mode === 'incremental_append') return [false, onlyBySource(dataset, 'is appended to', flag)];
    if (mode === 'full_refresh') return [false, byAbsence(dataset)];
    if ((build.engine?.value ?? 'duckdb') !== 'duckdb' || !mode.startsWith('incremental_'))
      return [false, `A row of ${name} is flagged when the runner sends a delete for it.`];
    if (declares(dataset, flag)) return [false, onlyBySource(dataset, 'has a flag of its own', flag)];
    if (isShared && taggedWith(dataset, 'source-stream').length === 0)
      return [false, onlyBySource(dataset, 'is fed by several streams and has no source-stream column', flag)];
    return [
      true,
      `${byAbsence(dataset)} Each run now reads all of that. If it keeps only recent rows, take out the tag ${TAGS.missing}.`,
    ];
  })();
  const tagged = (...tags: readonly string[]): Mapping => ({ tags: inBrackets(tags) });
  const schema = {
    schema: [
      { ...FLAG, name: flag },
      { ...TIME, name: time },
    ],
    [`schema[${flag}]`]: tagged(TAGS.flag, ...(seeksMissing ? [TAGS.missing] : [])),
    [`schema[${time}]`]: tagged(TAGS.time),
    ...(operation && { [`schema[${operation.name}]`]: tagged(TAGS.operation) }),
  };
  return {
    template: { [`exposes[${id}]`]: { contract: schema } },
    notes: [`${note} ${toReaders(dataset, flag, contract.id)}`],
  };
}

function forObject({ format, id }: Contract, dataset: Dataset): Additions {
  const { name, columns } = dataset;
  if (taggedWith(dataset, TAGS.flag).length > 0) return NOTHING;
  if (columns.length === 0) return leftAlone(`${name} declares no columns, so it gets no soft delete.`);
  const [flag, time] = [nameFor(dataset, FLAG), nameFor(dataset, TIME)];
  // ODCS 3.0 has one type for days and times.
  const timeType =
    format.version < '3.1' ? { logicalType: 'date', physicalType: TIME.type } : { logicalType: TIME.type };
  const object = {
    properties: [
      { name: flag, logicalType: FLAG.type, description: FLAG.description },
      { name: time, ...timeType, description: TIME.description },
    ],
    [`properties[${flag}]`]: { tags: inBrackets([TAGS.flag]) },
    [`properties[${time}]`]: { tags: inBrackets([TAGS.time]) },
  };
  return {
    template: { [`schema[${name}]`]: object },
    notes: [
      `ODCS has no builds, so whoever writes ${name} must fill ${flag} and ${time}. ${toReaders(dataset, flag, id)}`,
    ],
  };
}

function forTable({ source, id }: Contract, dataset: Dataset): Additions {
  const contract = inheriting(new Entry(source.document, []), source, undefined);
  const { name, columns } = dataset;
  const [origin, strategy, present] = [contract.root.get('source'), strategyOf(contract), softDeleteOf(contract)];
  if (present?.time) return NOTHING;
  if (strategy === 'scd2') return leftAlone(`${name} keeps versions, so it gets no soft delete.`);
  const [flag, time] = [present?.flag ?? nameFor(dataset, FLAG), nameFor(dataset, TIME)];
  const stated = origin.get('cdc_op_field').text();
  const operation = stated ?? (origin.exists && !present ? operationOf(dataset)?.name : undefined);
  const loadMode = origin.get('load_mode').text()?.toLowerCase() ?? 'full';
  const [seeksMissing, note] = ((): [boolean, string] => {
    if (operation !== undefined) return [false, byOperation(dataset, operation)];
    if (strategy === 'append') return [false, onlyBySource(dataset, 'is appended to', flag)];
    if (!contract.root.get('primary_key').exists) return [false, onlyBySource(dataset, 'has no primary key', flag)];
    if (strategy === 'overwrite') return [false, byAbsence(dataset)];
    if (loadMode !== 'full') return [false, onlyBySource(dataset, `has the load_mode ${loadMode}`, flag)];
    if (declares(dataset, flag)) return [false, onlyBySource(dataset, 'has a flag of its own', flag)];
    return [true, `${byAbsence(dataset)} If a load has only some of the rows, take out metadata.${FINDS_MISSING}.`];
  })();
  const fields = [...(present ? [] : [{ ...FLAG, name: flag }]), { ...TIME, name: time }];
  const template = {
    model: columns.length > 0 ? { fields } : undefined,
    source: operation === undefined ? undefined : { cdc_op_field: operation },
    materialization: { soft_delete_column: present ? undefined : flag, soft_delete_time_column: time },
    metadata: seeksMissing ? { [FINDS_MISSING]: new Spelled(true, 'true') } : undefined,
  };
  return { template, notes: [`${note} ${toReaders(dataset, flag, id)}`] };
}

/** One for each dataset. All their lists are to be appended. */
export function softDeleteAdditions(contract: Contract): Additions[] {
  const forDataset = { fluid: forExpose, odcs: forObject, lakelogic: forTable }[contract.format.name];
  return contract.datasets.map((dataset) => forDataset(contract, dataset));
}
