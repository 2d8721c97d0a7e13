import {
  anyMapping,
  choice,
  closed,
  type Edition,
  each,
  either,
  filledText,
  flag,
  list,
  matching,
  named,
  open,
  type Shape,
  set,
  text,
  texts,
  when,
  whole,
} from '../../schema/shape.js';
import { dataClass, MARKS, word } from './values.js';

export function policy(edition: Edition): Shape {
  const variable = matching('^[A-Z_][A-Z0-9_]{0,127}$', 'the name of an environment variable');
  const masking = closed({
    'column!': text,
    'strategy!': choice('mask hash tokenize encrypt k_anonymity'),
    params: open(
      edition.keys('0.7.6', { ...each('saltEnv keyEnv', variable), ...each('keepFirst keepLast', whole(0, 64)) }),
    ),
    ...MARKS,
  });
  return closed({
    authn: choice('oidc oauth2 api_key iam jwt custom none'),
    authz: authorization(edition),
    privacy: closed({ masking: list(masking), rowLevelPolicy: closed({ 'expression!': text, ...MARKS }), ...MARKS }),
    classification: choice('Public Internal Confidential Restricted'),
    agentPolicy,
    ...MARKS,
  });
}

function authorization(edition: Edition): Shape {
  const restriction = closed(
    {
      principal: text,
      columns: texts,
      access: choice('allow deny', edition.words('0.7.6', 'mask')),
      ...MARKS,
    },
    {
      cases: edition.has('0.7.6')
        ? [when('access', choice('mask'), { 'mask!': choice('first_four last_four nullify') })]
        : [],
    },
  );
  const rowFilter = closed({
    ...each('principal! description'),
    name: matching('^[a-z][a-z0-9_]{0,62}$', 'at most 63 lower-case letters, digits and _, starting with a letter'),
    'where!': filledText,
  });
  return closed({
    ...each('readers writers', texts),
    columnRestrictions: list(named('columnRestriction', () => restriction)),
    ...edition.keys('0.7.6', { rowFilters: list(rowFilter) }),
    ...MARKS,
  });
}

export const mcp = closed({
  sampling: closed({ maxRows: whole(1) }),
  classification: closed({ dataClass }),
});

const agentPolicy = named('agentPolicy', () =>
  closed({
    allowedModels: set(matching(word('a-z0-9', '_.-'), 'a model name in lower case, such as model-a')),
    deniedModels: set(text),
    ...each(
      'allowedUseCases deniedUseCases',
      set(
        choice(
          'inference reasoning analysis summarization classification embedding search qa rag',
          'code_generation fine_tuning training',
        ),
      ),
    ),
    ...each('maxTokensPerRequest maxTokensPerDay', whole(1)),
    ...each('canReason canStore auditRequired', flag),
    retentionPolicy: open({ maxRetentionDays: whole(0), requireDeletion: flag }),
    purposeLimitation: text,
    ...MARKS,
  }),
);

export const accessPolicy = named('accessPolicy', () => {
  const permissions = set(choice('read select query write insert update delete create admin manage'));
  return closed({
    grants: list(closed({ 'principal!': text, permissions, resources: texts, conditions: anyMapping })),
  });
});

export const sovereignty = named('sovereignty', () =>
  closed({
    jurisdiction: choice('EU US UK CA AU JP CN IN BR Global Multi-Region'),
    ...each('allowedRegions deniedRegions', set(text)),
    dataResidency: either(flag, {
      is: 'unofficial',
      shape: closed({ region: text, prohibitTransferTo: texts }),
      warning:
        'The official schema lacks dataResidency with region and prohibitTransferTo; it takes true or false. They are enforced here, but other tools refuse them.',
    }),
    ...each('crossBorderTransfer validationRequired', flag),
    transferMechanisms: set(choice('SCCs BCRs Adequacy DPF Consent Derogation')),
    regulatoryFramework: set(choice('GDPR CCPA CPRA HIPAA PIPEDA LGPD PDPA POPIA DPA APPI')),
    enforcementMode: choice('strict advisory audit'),
    ...MARKS,
  }),
);
