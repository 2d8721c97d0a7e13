import type { Vocabulary } from '../rule-book.js';

export const EXPOSE_KEYS: Vocabulary = {
  enforced: ['contract', 'binding', 'qos', 'observability', 'semantics', 'policy'],
  descriptive: [
    'exposeId',
    'title',
    'description',
    'version',
    'kind',
    'tags',
    'labels',
    'lifecycle',
    'docs',
    'crawler',
    'iceberg',
    'mcp',
  ],
  misplaced: { keys: ['schema', 'dq', 'quality'], home: 'contract' },
};

export const CONTRACT_KEYS: Vocabulary = {
  enforced: ['schema', 'dq', 'quality', 'openapiRef', 'schemaSignature'],
  descriptive: ['id', 'schemaPolicy', 'guarantees', 'tags', 'labels'],
  misplaced: { keys: ['rules'], home: 'dq' },
};

export const DQ_KEYS: Vocabulary = { enforced: ['rules'], descriptive: ['monitoring', 'tags', 'labels'] };

export const DQ_RULE_KEYS: Vocabulary = {
  enforced: ['type', 'selector', 'threshold', 'operator', 'window'],
  descriptive: ['id', 'severity', 'description', 'tags', 'labels'],
};

export const COLUMN_KEYS: Vocabulary = {
  enforced: ['type', 'required', 'validationRules', 'quality', 'tags'],
  descriptive: ['name', 'description', 'sensitivity', 'semanticType', 'businessName', 'businessDefinition', 'labels'],
  misplaced: {
    keys: ['unique', 'primaryKey', 'nullable', 'enum', 'pattern', 'minimum', 'maximum', 'minLength', 'maxLength'],
    home: 'required, tags, validationRules or dq.rules',
  },
};
