// The columns of a LakeLogic contract, and the rules that stand on them.
import type { Column } from '../../model/contract.js';
import type { Versioning } from '../../model/pipeline.js';
import { notRun } from '../../model/rule.js';
import type { Entry } from '../entry.js';
import { addTypeRules, readShape } from '../fluid/columns.js';
import { impliedMembers } from '../members.js';
import { type RuleBook, reportDuplicates } from '../rule-book.js';
import type { Inheriting } from './document.js';
import { boundsOf } from './rules.js';
import { softDeleteFields, softDeleteOf } from './soft-delete.js';

export function strategyOf(contract: Inheriting): string {
  return contract.inherited('materialization', 'strategy').text()?.toLowerCase() ?? 'append';
}

export function versioningOf(contract: Inheriting): Versioning | undefined {
  if (strategyOf(contract) !== 'scd2') return undefined;
  const setting = (key: string): Entry => contract.inherited('materialization', 'scd2', key);
  const text = (key: string): string | undefined => setting(key).text() || undefined;
  const [key, tracked, surrogate] = [
    contract.root.get('primary_key').texts(),
    setting('track_columns').texts(),
    text('surrogate_key'),
  ];
  const from = text('effective_from_field') ?? 'effective_from';
  const dusk = contract.root.dig('materialization', 'scd2', 'effective_to_default');
  return {
    key: (key.length > 0 ? key : contract.root.get('natural_key').texts()).filter((name) => name !== from),
    changedAt: text('timestamp_field'),
    tracked: tracked.length > 0 ? tracked : undefined,
    from,
    to: text('effective_to_field') ?? 'effective_to',
    isCurrent: text('current_flag_field') ?? 'is_current',
    number: text('version_column'),
    surrogate:
      surrogate === undefined ? undefined : { column: surrogate, isUuid: text('surrogate_key_strategy') === 'uuid' },
    dawn: text('effective_from_default') ?? '1900-01-01',
    dusk: dusk.value === null ? null : (text('effective_to_default') ?? '9999-12-31'),
  };
}

/** The fields that keep a dimension's history or tell of a deleted row, as far as the model leaves them out. */
function impliedFields(contract: Inheriting, versioning: Versioning | undefined, stated: readonly Entry[]): Entry[] {
  const { root } = contract;
  // A model without fields takes all of its source's, and would not if it had these.
  const softDelete = stated.length > 0 ? softDeleteOf(contract) : undefined;
  const { from, to, isCurrent, number, surrogate }: Partial<Versioning> = versioning ?? {};
  const types = [
    [surrogate?.column, 'string'],
    [from, 'timestamp'],
    [to, 'timestamp'],
    [isCurrent, 'boolean'],
    [number, 'long'],
    ...(softDelete ? softDeleteFields(softDelete) : []),
  ];
  return types
    .filter(([name]) => name !== undefined && !stated.some((field) => field.get('name').text() === name))
    .map(([name, type]) => root.holding({ name, type }, ['materialization']));
}

function readField(contract: Inheriting, field: Entry, book: RuleBook): Column {
  const name = field.get('name').requiredText();
  const shape = readShape(field.get('type'));
  const tags = ['pii', 'phi', 'sensitive'].filter((key) => field.get(key).flag());
  const classification = field.get('classification').text();
  const isGuarded = field.get('masking').exists || field.get('security_groups').texts().length > 0;
  const sensitive = tags.length > 0 || isGuarded || !/^(public|internal|none|)$/i.test(classification ?? '');
  const column: Column = {
    ...{ name, physicalName: name, label: name, role: 'field', sensitive, classification },
    tags: isGuarded ? [...new Set([...tags, 'sensitive'])] : tags,
    type: shape?.type ?? { kind: 'any' },
    typeName: field.get('type').prose(),
    description: field.get('description').prose(),
    children: impliedMembers(shape, { label: name, sensitive }, field.at),
    at: field.at,
  };
  addTypeRules(field.get('type'), column, shape, book);
  const headOf = (kind: string) => ({ id: `${name}_${kind}`, kind, columns: [column] });
  const isEnforced = contract.root.dig('quality', 'enforce_required').flag() ?? true;
  if (isEnforced && (field.get('required').flag() || field.get('nullable').flag() === false))
    book.add(field.first('required', 'nullable'), headOf('required'), { is: 'required' });
  const [values, limit] = [field.get('accepted_values').texts(), field.get('max_length').count()];
  const bounds = boundsOf(field, true).map(({ entry: _, ...bound }) => bound);
  if (values.length > 0) book.add(field.get('accepted_values'), headOf('accepted_values'), { is: 'enum', values });
  if (bounds.length > 0) book.add(field.first('min', 'max'), headOf('range'), { is: 'range', bounds });
  if (limit !== undefined)
    book.add(field.get('max_length'), headOf('max_length'), { is: 'size', of: 'characters', comparison: '<=', limit });
  if (field.get('foreign_key').exists)
    book.add(
      field.get('foreign_key'),
      { ...headOf('foreign_key'), severity: 'informational' },
      notRun('It only describes. A row rule of referential_integrity holds rows to it.'),
    );
  return column;
}

export function readFields(contract: Inheriting, book: RuleBook): Column[] {
  const stated = contract.root.dig('model', 'fields').items();
  reportDuplicates(stated, 'name');
  const all = [...stated, ...impliedFields(contract, versioningOf(contract), stated)];
  return all.map((field) => readField(contract, field, book));
}
