// What `mcp output-port list` and `doctor` print. The JSON has the reference CLI's keys beside our own.
import picocolors from 'picocolors';
import { type GatewayDiagnosis, type GatewayOptions, type ListedExpose, toolsOf } from '../app/serve/gateway-types.js';
import { printable } from '../report/summary.js';

const STATUS = { passed: 'ok', warning: 'warning', failed: 'fail' } as const;

export function exposesJson(exposes: readonly ListedExpose[]): object {
  return { exposes: exposes.map((expose) => ({ ...expose, hasMcpOverrides: expose.hasMcp })) };
}

export function renderExposes(exposes: readonly ListedExpose[], colour: boolean): string {
  const { bold, yellow } = picocolors.createColors(colour);
  const lines = exposes.flatMap((expose) => {
    const { productId, exposeId, title, platform, format, tableReference, contractPath, reason } = expose;
    const place = [platform, format, tableReference].filter(Boolean).join(' ');
    return [
      `${bold(printable(`${productId}/${exposeId}`))}${title === null ? '' : `  ${printable(title)}`}`,
      `  ${printable(`${contractPath}: ${place || 'no binding'}`)}`,
      expose.isServed
        ? `  Served${expose.hasSemantics ? ', with metrics' : ''}.${expose.status ? ` It is promoted, and ${expose.status}.` : ''}`
        : `  ${yellow('Not served:')} ${printable(reason ?? '')}`,
      '',
    ];
  });
  const served = exposes.filter(({ isServed }) => isServed).length;
  return [...lines, `${served} of ${exposes.length} served. No data was read: "doctor" tries it.\n`].join('\n');
}

/** The reference tries one expose. Its keys about that expose are null here where several are served. */
export function diagnosisJson(
  { ok, checks }: GatewayDiagnosis,
  exposes: readonly ListedExpose[],
  options: GatewayOptions,
): object {
  const { exposeId } = options;
  const served = exposes.filter(({ isServed }) => isServed);
  const tried = served.length > 0 ? served : exposes.filter((each) => (exposeId ?? each.exposeId) === each.exposeId);
  const only = tried.length === 1 ? tried[0] : undefined;
  return {
    status: ok ? 'ok' : 'fail',
    ok,
    exposeId: only?.exposeId ?? null,
    contract: only?.contractPath ?? null,
    binding: only
      ? { platform: only.platform, format: only.format, tableReference: only.tableReference, dialect: only.dialect }
      : null,
    tools: toolsOf(options),
    semanticsPresent: tried.some(({ hasSemantics }) => hasSemantics),
    checks: checks.map(({ message, ...check }) => ({ ...check, status: STATUS[check.status], detail: message })),
  };
}

export function renderGatewayDiagnosis({ ok, checks }: GatewayDiagnosis, colour: boolean): string {
  const { green, red, yellow } = picocolors.createColors(colour);
  const paint = { passed: green, warning: yellow, failed: red };
  const lines = checks.map(({ exposeId, name, status, message }) => {
    const subject = exposeId === null ? name : `${exposeId} ${name}`;
    return `  ${paint[status](STATUS[status].padEnd(8))} ${printable(`${subject}: ${message}`)}`;
  });
  return [...lines, '', ok ? 'Ready to serve.\n' : 'Not ready to serve.\n'].join('\n');
}
