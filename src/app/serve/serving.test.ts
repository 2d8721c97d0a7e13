import { expect, test } from 'vitest';
import { planListening } from './serving.js';

const JWT = {
  FLUID_MCP_AUTH_MODE: 'jwt',
  FLUID_MCP_JWT_ISSUER: 'https://issuer.example.com',
  FLUID_MCP_JWT_AUDIENCE: 'gateway',
  FLUID_MCP_JWT_JWKS_URL: 'https://issuer.example.com/keys',
};
const TOKEN = { FLUID_MCP_AUTH_TOKEN: 'a-secret' };

function plan(variables, { principals = [], ...options } = {}) {
  const notices = [];
  const given = { host: '127.0.0.1', port: 0, allowHosts: [], allowOrigins: [], ...options };
  return { ...planListening(given, { principals }, variables, (line) => notices.push(line)), notices };
}
const withCode = (code) => expect.objectContaining({ code, message: expect.not.stringContaining('a-secret') });

test.each(['127.0.0.1', 'localhost', '::1', '[::1]'])('%s is served without authentication', (host) => {
  expect(plan({}, { host }).authentication).toEqual({ mode: 'none' });
});

test.each(['0.0.0.0', '0', '::', '192.0.2.1', 'data.example.com', '127.0.0.1.example.com'])(
  '%s is served only with authentication',
  (host) => {
    expect(() => plan({}, { host })).toThrow(withCode('usage'));
    expect(() => plan({ FLUID_MCP_AUTH_MODE: 'none' }, { host })).toThrow(withCode('usage'));
    expect(plan(TOKEN, { host }).authentication).toEqual({ mode: 'shared-token', token: 'a-secret' });
    expect(plan(JWT, { host }).authentication.mode).toBe('jwt');
  },
);

test.each([
  { FLUID_MCP_AUTH_MODE: 'shared-token' },
  { FLUID_MCP_AUTH_MODE: '' },
  { FLUID_MCP_AUTH_MODE: 'mtls', ...TOKEN },
  { FLUID_MCP_AUTH_MODE: 'none', ...TOKEN },
  { FLUID_MCP_AUTH_TOKEN: '' },
  { FLUID_MCP_AUTH_TOKEN: 'a-secret\nmore' },
  { FLUID_MCP_JWT_ISSUER: 'https://issuer.example.com' },
  { ...JWT, FLUID_MCP_AUTH_MODE: undefined },
  { ...JWT, FLUID_MCP_AUTH_MODE: undefined, ...TOKEN },
  { ...JWT, FLUID_MCP_JWT_ISSUER: undefined },
  { ...JWT, FLUID_MCP_JWT_AUDIENCE: ' ' },
  { ...JWT, FLUID_MCP_JWT_JWKS_URL: undefined },
  { ...JWT, FLUID_MCP_JWT_JWKS_URL: 'http://issuer.example.com/keys' },
  { ...JWT, FLUID_MCP_JWT_JWKS_URL: 'https://me:a-secret@issuer.example.com/keys' },
  { ...JWT, FLUID_MCP_JWT_ALGORITHMS: 'RS256,HS256' },
  { ...JWT, FLUID_MCP_JWT_ALGORITHMS: 'none' },
  { ...JWT, FLUID_MCP_JWT_CLAIM_MAPPING: 'email' },
])('settings that are half given or unsafe are an error: %j', (variables) => {
  expect(() => plan(variables)).toThrow(withCode('invalid-config'));
});

test('a mapping replaces the default claims that it names, and one without effect is reported', () => {
  const mapping = 'email=sub, https://example.com/llm=model,purpose=useCase,org=tenant_id';
  const { authentication, notices } = plan({ ...JWT, FLUID_MCP_JWT_CLAIM_MAPPING: mapping });
  expect(authentication.claims).toEqual({
    sub: 'email',
    groups: 'groups',
    model: 'https://example.com/llm',
    use_case: 'purpose',
    accept_degraded: 'accept_degraded',
    approved_actions: 'approved_actions',
  });
  expect(notices).toEqual([expect.stringContaining('tenant_id')]);
});

test('hosts and origins are spelt as a request spells them', () => {
  const options = { host: '0.0.0.0', allowHosts: ['Data.Example.com'], allowOrigins: ['HTTPS://app.example.com:443/'] };
  expect(plan(TOKEN, options)).toMatchObject({
    allowHosts: ['localhost', '127.0.0.1', '[::1]', 'data.example.com'],
    allowOrigins: ['https://app.example.com'],
  });
});

test.each([
  { allowHosts: ['*'] },
  { allowHosts: ['example.com:80'] },
  { allowHosts: ['https://example.com'] },
  { allowOrigins: ['*'] },
  { allowOrigins: ['null'] },
  { allowOrigins: ['https://example.com/page'] },
  { principals: ['user:ana@example.com'] },
])('%j is a wrong request beside JWTs', (options) => {
  expect(() => plan(JWT, options)).toThrow(withCode('usage'));
});
