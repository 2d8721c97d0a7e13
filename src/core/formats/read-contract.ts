import { InvalidContractError } from '../diagnostics/errors.js';
import type { Finding } from '../diagnostics/finding.js';
import type { Contract } from '../model/contract.js';
import { parseContractText } from './document.js';
import { Entry } from './entry.js';
import { readFluid } from './fluid/read-fluid.js';
import { readOdcs } from './odcs/read-odcs.js';
import type { Variables } from './variables.js';

export interface ReadOptions {
  /** What `${NAME}` stands for. */
  readonly variables?: Variables | undefined;
  /** The FLUID environment whose overrides apply. */
  readonly env?: string | undefined;
}

/** Reads a FLUID or ODCS contract, in YAML or JSON, into the model. */
export function readContract(text: string, file: string, options: ReadOptions = {}): Contract {
  const { root: value, source } = parseContractText(text, file);
  const findings: Finding[] = [];
  const root = new Entry(value, [], { source, variables: options.variables ?? {}, findings });
  const content = readContent(root, options.env);
  const errors = findings.filter((finding) => finding.severity === 'error');
  if (content === undefined || errors.length > 0) throw new InvalidContractError(errors);
  return { ...content, warnings: findings, source };
}

function readContent(root: Entry, env: string | undefined): Omit<Contract, 'warnings' | 'source'> | undefined {
  if (root.isMapping && root.get('fluidVersion').exists) return readFluid(root, env);
  if (root.isMapping && root.get('kind').prose()?.toLowerCase() === 'datacontract') return readOdcs(root);
  root.report(
    'unknown-format',
    'This is neither FLUID, which has "fluidVersion", nor ODCS, which has "kind: DataContract".',
  );
  return undefined;
}
