// What is wrong with the files that a LakeLogic contract inherits from, and which slips of its own would switch a rule off.
import { InvalidContractError } from '../../diagnostics/errors.js';
import type { Finding, Remark } from '../../diagnostics/finding.js';
import { type ContractSource, placeRemark, type SettingsFile } from '../../model/document.js';
import { remember } from '../../model/remember.js';
import { conform } from '../schema/conform.js';
import { sourceOf } from './settings.js';
import { lakeLogicShape, settingsShape } from './shape.js';

export interface ExaminedSettings {
  /** Undefined where it cannot be parsed. */
  readonly source: ContractSource | undefined;
  readonly findings: readonly Finding[];
}

export const examineSettings = remember((settings: SettingsFile): ExaminedSettings => {
  try {
    const source = sourceOf(settings);
    const remarks = conform(source.document, settingsShape).map((remark) =>
      remark.at.length === 0 ? { ...remark, message: 'Settings must be a mapping of keys to values.' } : remark,
    );
    return { source, findings: remarks.map((remark) => placeRemark(source, remark)) };
  } catch (error) {
    if (error instanceof InvalidContractError) return { source: undefined, findings: error.findings };
    throw error;
  }
});

/** Under these, a key that is passed over would change which rows pass or land. */
const DECIDING =
  /^(model|quality|primary_key|transformations|materialization|source|links|schema_policy|quarantine|service_levels)$/;

/** The unknown keys, for the commands that do not hold a contract to its whole shape. */
export function slipsIn(source: ContractSource): Finding[] {
  const weighed = (remark: Remark): Remark =>
    DECIDING.test(String(remark.at.length === 1 ? remark.suggestion : remark.at[0]))
      ? remark
      : { ...remark, severity: 'warning' };
  return [
    ...(source.settings ?? []).flatMap((each) => examineSettings(each).findings),
    ...conform(source.document, lakeLogicShape)
      .filter(({ code }) => code === 'unknown-key')
      .map((remark) => placeRemark(source, weighed(remark))),
  ];
}
