// The API gives no connector's spec. These are the settings of the usual ones to which a contract's keys lead.
import type { Settings } from '../../options.js';

const SECRET = { type: 'string', airbyte_secret: true };

const having = (...keys: readonly string[]): Settings => Object.fromEntries(keys.map((key) => [key, {}]));

const variant = (key: string, mark: string, ...others: readonly string[]): Settings => ({
  properties: { [key]: { const: mark }, ...having(...others) },
});

function database(
  port: number,
  sslModes: readonly string[],
  methods: readonly Settings[],
  more: Settings = {},
): Settings {
  const properties = {
    ...having('host', 'database', 'username'),
    port: { type: 'integer', default: port },
    password: SECRET,
    ssl_mode: { oneOf: sslModes.map((mode) => variant('mode', mode, 'ca_certificate')) },
    replication_method: { oneOf: methods },
    ...more,
  };
  return { required: ['port'], properties };
}

const OUTLINES = new Map<string, Settings>(
  Object.entries({
    'source-postgres': database(
      5432,
      ['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full'],
      [
        variant('method', 'Standard'),
        variant('method', 'Xmin'),
        variant('method', 'CDC', 'replication_slot', 'publication'),
      ],
      having('schemas'),
    ),
    'source-mysql': database(
      3306,
      ['preferred', 'required', 'verify_ca', 'verify_identity'],
      [variant('method', 'STANDARD'), variant('method', 'CDC')],
    ),
    'source-file': { properties: having('dataset_name', 'provider') },
    'source-stripe': { properties: { client_secret: SECRET } },
    'source-salesforce': { properties: { client_secret: SECRET, refresh_token: SECRET } },
    'source-github': {
      properties: {
        api_url: {},
        credentials: { oneOf: [variant('option_title', 'PAT Credentials', 'personal_access_token')] },
      },
    },
  }),
);

export const outlineOf = (connector: string): Settings => OUTLINES.get(connector) ?? {};
