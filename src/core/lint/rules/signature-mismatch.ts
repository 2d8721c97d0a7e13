import type { LintRule } from '../rule.js';

export const signatureMismatch: LintRule = {
  id: 'signature-mismatch',
  severity: 'error',
  summary:
    '`schemaSignature` is the hash of the schema. That of an OpenAPI document at a URL is not checked, which is a warning.',
  *check({ datasets }, { signatures }) {
    for (const dataset of datasets) {
      const { signature } = dataset.terms;
      const expected = signatures.get(dataset);
      if (signature === undefined || signature.value.toLowerCase() === expected) continue;
      yield expected === undefined
        ? { at: signature.at, message: 'What this signs was not read, so it is not checked.', severity: 'warning' }
        : { at: signature.at, message: 'The schema is not the one that was signed.', suggest: expected };
    }
  },
};
