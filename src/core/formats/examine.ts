// A contract's text held against its format: syntax, shape, and whether its rules can be read.

import { suggest } from '../diagnostics/closest.js';
import { FluidError, InvalidContractError } from '../diagnostics/errors.js';
import type { Finding, Remark } from '../diagnostics/finding.js';
import type { Pointer } from '../diagnostics/position.js';
import type { Contract } from '../model/contract.js';
import { type ContractSource, placeRemark, valueAt } from '../model/document.js';
import { examineSettings } from './lakelogic/faults.js';
import { readSettings } from './lakelogic/settings.js';
import { readDocument } from './read-contract.js';
import { FORMATS, judgeShape } from './schema/format-shapes.js';
import { type ParsedText, parseText } from './yaml/parse.js';

export interface Examined {
  /** As much as could be read, with variables as they were written. */
  readonly contract?: Contract | undefined;
  /** Those of the files that it inherits from too. */
  readonly findings: readonly Finding[];
  /** Whether a finding here already explains anything else that could be said of an element. */
  isExplained(at: Pointer): boolean;
}

export interface ExamineOptions {
  /** An environment to apply, if the contract has it. */
  readonly env?: string | undefined;
  /** The version to hold it to, in place of the one that it declares. */
  readonly schemaVersion?: string | undefined;
}

export function examine(
  text: string,
  file: string,
  options: ExamineOptions = {},
  settings?: ContractSource['settings'],
): Examined {
  const inherited = settings?.flatMap((each) => examineSettings(each).findings) ?? [];
  let parsed: ParsedText;
  try {
    parsed = parseText(text, file);
  } catch (error) {
    if (error instanceof InvalidContractError)
      return { findings: [...error.findings, ...inherited], isExplained: () => true };
    throw error;
  }
  const readable = settings?.filter((each) => examineSettings(each).source);
  const examined = examineSource({ ...parsed.source, settings: readable }, options);
  return { ...examined, findings: [...parsed.duplicateKeys, ...examined.findings, ...inherited] };
}

export function examineSource(source: ContractSource, { env, schemaVersion }: ExamineOptions): Examined {
  const hasEnv =
    env !== undefined &&
    (valueAt(source.document, ['environments', env]) !== undefined ||
      readSettings(source.settings ?? [], env).environments.includes(env));
  const { contract, remarks } = readDocument(source, { env: hasEnv ? env : undefined });
  const isJson = /^\s*\{\s*"/.test(source.text);
  const ofShape = contract ? judgeShape(source.document, heldTo(contract.format, schemaVersion), isJson) : [];
  const isExplained = explainer(ofShape);
  const ofReading = remarks.filter(
    ({ at, code }) => !isExplained(at) && !(code === 'missing-key' && isExplained(at.slice(0, -1))),
  );
  const all = [...ofShape, ...ofReading];
  return { contract, findings: all.map((remark) => placeRemark(source, remark)), isExplained: explainer(all) };
}

function heldTo(format: Contract['format'], written: string | undefined): Contract['format'] {
  return written === undefined ? format : { name: format.name, version: knownVersion(format.name, written) };
}

/** A version that a flag names. */
export function knownVersion(name: Contract['format']['name'], written: string): string {
  const { title, versions } = FORMATS[name];
  const version = versions.find((each) => each === written.replace(/^v/, ''));
  if (version) return version;
  throw new FluidError('unknown-name', `${title} has no version ${written}. ${suggest('', versions)}`);
}

/** An error explains its own place and, unless it is only a missing key, all that lies within. */
function explainer(remarks: readonly Remark[]): (at: Pointer) => boolean {
  const errors = remarks.filter(({ severity }) => severity === 'error');
  if (errors.length === 0) return () => false;
  const key = (at: Pointer): string => JSON.stringify(at);
  const within = new Set(errors.filter(({ code }) => code !== 'missing-key').map(({ at }) => key(at)));
  const around = new Set(errors.flatMap(({ at }) => [key(at), key(at.slice(0, -1)), key(at.slice(0, -2))]));
  return (at) => around.has(key(at)) || at.some((_, depth) => within.has(key(at.slice(0, depth))));
}

/** A contract that keeps to its format. Throws an `InvalidContractError` that lists how it does not. */
export function readSoundContract(
  text: string,
  file: string,
  env?: string,
  settings?: ContractSource['settings'],
): Contract {
  const { contract, findings } = examine(text, file, { env }, settings);
  const errors = findings.filter(({ severity }) => severity === 'error');
  if (contract === undefined || errors.length > 0) throw new InvalidContractError(errors);
  return contract;
}
