// FLUID to ODCS and back. The rules are written from the model; all else travels as edits for the way back.

import { formatPointer } from '../../diagnostics/position.js';
import type { Contract } from '../../model/contract.js';
import { canonicalText, isMapping, type Mapping, spellingOf, valueAt } from '../../model/document.js';
import { groupBy } from '../../model/group-by.js';
import { counted } from '../../model/wording.js';
import type { Loss, Written } from '../conversion.js';
import { identify } from '../identify.js';
import { readDocument } from '../read-contract.js';
import { judgeShape } from '../schema/format-shapes.js';
import { parseSource } from '../yaml/parse.js';
import { printYaml } from '../yaml/print.js';
import { type Edit, editsBetween } from './edits.js';
import { splitOriginal, withOriginal } from './original.js';
import { restore } from './restore.js';
import { type FluidOptions, toFluid } from './to-fluid.js';
import { type OdcsOptions, toOdcs } from './to-odcs.js';

export interface ConvertOptions extends FluidOptions, OdcsOptions {
  /** False leaves out what only the way back needs. */
  readonly roundTrip?: boolean | undefined;
}

/** Keys under which either format states rules. */
const RULE_KEY =
  /^(dq|quality|validationRules|type|required|unique|primaryKey|enum|logicalType(Options)?|physicalType|items|map|relationships|fluidContracts)$/;
/** The lists of datasets and columns. */
const LIST_KEY = /^(exposes|schema|properties|servers)$/;

/** The keys of a path, without the names of the datasets and columns on it. */
function keysOf({ path }: Edit): string[] {
  return path.reduce<{ keys: string[]; isName: boolean }>(
    ({ keys, isName }, step) => ({
      keys: isName ? keys : [...keys, step],
      isName: !isName && LIST_KEY.test(step) && keys.at(-1) !== 'binding',
    }),
    { keys: [], isName: false },
  ).keys;
}

/** Reads a document that we wrote. */
export function readWritten(document: Mapping, file: string): Contract {
  const { contract, remarks } = readDocument(parseSource(printYaml(document), file));
  if (contract === undefined) throw new Error(`A conversion wrote what is no contract: ${remarks[0]?.message}`);
  return contract;
}

export function faultsOf(document: Mapping): Loss[] {
  const format = identify(document);
  const errors =
    'code' in format ? [format] : judgeShape(document, format).filter(({ severity }) => severity === 'error');
  return errors.map(({ at, message }) => ({
    kind: 'approximated',
    subject: formatPointer(at),
    message: `The result needs mending here: ${message}`,
  }));
}

/** The contract in the other format. */
export function convert(contract: Contract, options: ConvertOptions = {}): Written {
  const { name } = contract.format;
  const [there, back] = name === 'fluid' ? [toOdcs, toFluid] : [toFluid, toOdcs];
  const source = splitOriginal(contract.source.document, name);
  const plain = there(contract, options);
  const convertBack = (document: Mapping): Mapping => back(readWritten(document, contract.source.file)).document;
  const restored = restore(plain.document, source.edits, {
    carrier: source.document,
    convertBack: (document) => (faultsOf(document).length === 0 ? convertBack(document) : undefined),
  });
  const returned = convertBack(restored.document);
  const edits = editsBetween(returned, source.document);

  const isCarried = options.roundTrip !== false;
  const losses = [
    ...(source.edits.length > 0 && restored.losses.length === 0 ? [] : plain.losses),
    ...restored.losses,
    ...unstated(
      edits.filter((edit) => !isMovedSetting(edit, returned)),
      isCarried,
    ),
    ...faultsOf(restored.document),
    ...(/(^|\s)# /.test(contract.source.text)
      ? [{ kind: 'dropped', subject: 'comments', message: 'They are not converted.' } as const]
      : []),
  ];
  return {
    document: withOriginal(restored.document, name === 'fluid' ? 'odcs' : 'fluid', isCarried ? edits : []),
    losses,
  };
}

export function isConverted({ source, format }: Contract): boolean {
  return splitOriginal(source.document, format.name).edits.length > 0;
}

/** Two revisions in different formats, where one was converted from the other's format, with that one converted back. */
export function inOneFormat({
  before,
  after,
}: Readonly<Record<'before' | 'after', Contract>>): Record<'before' | 'after', Contract> {
  const back = (contract: Contract): Contract =>
    readWritten(convert(contract, { roundTrip: false }).document, contract.source.file);
  if (before.format.name === after.format.name) return { before, after };
  return isConverted(after)
    ? { before, after: back(after) }
    : { before: isConverted(before) ? back(before) : before, after };
}

const mappingsIn = (list: unknown): Mapping[] => (Array.isArray(list) ? list.filter(isMapping) : []);

/** An ODCS server's own keys and custom properties, which mean the same, each with its value as text. */
function settingsOf({ customProperties, ...own }: Mapping): string[] {
  const custom = mappingsIn(customProperties).map(({ property, value, ...more }) => [property, value, more]);
  return [...Object.entries(own), ...custom].map(([key, value, more = {}]) =>
    canonicalText([key, spellingOf(value) ?? value, more]),
  );
}

/** Whether an edit of a server only moves what the document says already. */
function isMovedSetting({ path: [list, name, key], value }: Edit, document: Mapping): boolean {
  const server = mappingsIn(document.servers).find((each) => spellingOf(valueAt(each, ['server'])) === name);
  if (list !== 'servers' || server === undefined || key === undefined || value === undefined) return false;
  return settingsOf({ [key]: value }).every((setting) => settingsOf(server).includes(setting));
}

/** What the other format does not say, by key. Rules are said in other words, or have a loss of their own. */
function unstated(edits: readonly Edit[], isCarried: boolean): Loss[] {
  const isRespelt = (edit: Edit): boolean =>
    keysOf(edit).some((key) => RULE_KEY.test(key)) || /Version$/.test(edit.path[0] ?? '');
  const unsaid = edits.filter((edit) => edit.value !== undefined && !isRespelt(edit));
  return [...groupBy(unsaid, (edit) => keysOf(edit).join('.'))].map(([subject, same]) => {
    const isPartly = same.every(({ was }) => was !== undefined);
    const places = same.length > 1 ? `, in ${counted(same.length, 'place')}` : '';
    return {
      kind: isCarried ? 'carried' : isPartly ? 'approximated' : 'dropped',
      subject,
      message: `The result ${isPartly ? 'says it otherwise or in part' : 'does not say it'}${places}.${isCarried ? ' It is kept for the way back.' : ''}`,
    };
  });
}
