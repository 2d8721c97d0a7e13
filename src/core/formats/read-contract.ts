import { InvalidContractError } from '../diagnostics/errors.js';
import type { Remark } from '../diagnostics/finding.js';
import type { Contract } from '../model/contract.js';
import { type ContractSource, placeRemark } from '../model/document.js';
import type { Variables } from '../model/variable.js';
import { Entry } from './entry.js';
import { readFluid } from './fluid/read-fluid.js';
import { identify } from './identify.js';
import { slipsIn } from './lakelogic/faults.js';
import { readLakeLogic } from './lakelogic/read-lakelogic.js';
import { readOdcs } from './odcs/read-odcs.js';
import { parseSource } from './yaml/parse.js';

export interface ReadOptions {
  /** What `${NAME}` stands for. Without them, variables stay as they were written. */
  readonly variables?: Variables | undefined;
  /** The environment whose overrides apply. */
  readonly env?: string | undefined;
  /** What a LakeLogic contract inherits from. */
  readonly settings?: ContractSource['settings'];
}

/** Reads a contract of any format, in YAML or JSON, into the model. Throws where its rules cannot be read. */
export function readContract(text: string, file: string, options: ReadOptions = {}): Contract {
  const source = { ...parseSource(text, file), settings: options.settings };
  const { contract, remarks } = readDocument(source, options);
  const findings = [
    ...(contract?.format.name === 'lakelogic' ? slipsIn(source) : []),
    ...remarks.map((remark) => placeRemark(source, remark)),
  ];
  const errors = findings.filter((finding) => finding.severity === 'error');
  if (contract === undefined || errors.length > 0) throw new InvalidContractError(errors);
  return { ...contract, warnings: findings };
}

/** As much of the model as the document yields, and what stood in the way of the rest. */
export function readDocument(
  source: ContractSource,
  { variables, env }: ReadOptions = {},
): { contract: Contract | undefined; remarks: Remark[] } {
  const format = identify(source.document);
  if ('code' in format) return { contract: undefined, remarks: [format] };
  const remarks = new Map<string, Remark>();
  const root = new Entry(source.document, [], { variables, remarks });
  const content = {
    fluid: () => readFluid(root, env),
    odcs: () => readOdcs(root, format.version),
    lakelogic: () => readLakeLogic(root, source, env),
  }[format.name]();
  return { contract: { ...content, format, warnings: [], source }, remarks: [...remarks.values()] };
}
