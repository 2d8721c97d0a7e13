// The contracts that may be promoted at all: those that are valid and committed.

import type { Finding } from '../../core/diagnostics/finding.js';
import { readSoundContract } from '../../core/formats/examine.js';
import type { Contract } from '../../core/model/contract.js';
import type { ContractSource } from '../../core/model/document.js';
import { groupBy } from '../../core/model/group-by.js';
import type { PromotedContract, Promotion } from '../../core/model/promotion.js';
import { findContracts } from '../find-contracts.js';
import { createProjects } from '../project.js';
import type { Services } from '../services.js';
import { type ValidateOptions, validate } from '../validate/validate.js';
import { type Committed, openCommitted } from './committed.js';

export interface Candidate extends Committed {
  readonly contract: Contract;
  readonly findings: readonly Finding[];
}

export interface Verdict extends PromotedContract {
  readonly promotion?: Promotion;
}

export const refused = (file: string, id: string | null, reason: string, more: Partial<Verdict> = {}): Verdict => ({
  ...{ file, product_id: id, outcome: 'refused', reason, revision: null, findings: [], breaking: [] },
  ...more,
});

/** What is validated, compared with Git and stored is one reading of each file. */
export async function readCandidates(
  paths: readonly string[],
  options: ValidateOptions,
  services: Services,
): Promise<(Candidate | Verdict)[]> {
  const { files } = services;
  const texts = new Map<string, string>();
  const inherited = new Map<string, ContractSource['settings']>();
  for await (const found of findContracts(paths, createProjects(files), services, options.signal)) {
    if (!('text' in found)) continue;
    inherited.set(found.file, found.settings);
    for (const each of [found, ...(found.settings ?? []).filter(({ problem }) => !problem)])
      texts.set(each.file, each.text);
  }
  const readText = async (path: string): Promise<string> => texts.get(files.label(path)) ?? files.readText(path);
  const validation = await validate(paths, options, { ...services, files: { ...files, readText } });
  const findingsOf = groupBy(validation.findings, ({ file }) => file);
  const whereCommitted = await openCommitted(paths, services);
  const candidates: (Candidate | Verdict)[] = [];
  for (const { file, id, valid } of validation.contracts) {
    const [text = '', settings] = [texts.get(file), inherited.get(file)];
    const findings = [{ file }, ...(settings ?? [])].flatMap((each) => findingsOf.get(each.file) ?? []);
    const committed = valid ? await whereCommitted(file, text, settings) : 'It is not valid.';
    if (typeof committed === 'string') candidates.push(refused(file, id, committed, { findings }));
    else candidates.push({ ...committed, findings, contract: readSoundContract(text, file, options.env, settings) });
  }
  return candidates;
}
