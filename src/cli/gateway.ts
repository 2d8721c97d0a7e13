// `mcp output-port serve|list|doctor`.
import { diagnoseGateway } from '../app/serve/diagnose.js';
import { openGateway } from '../app/serve/gateway.js';
import type { GatewayOptions } from '../app/serve/gateway-types.js';
import { listExposes } from '../app/serve/list.js';
import { type ListenOptions, planListening } from '../app/serve/serving.js';
import { renderJson } from '../report/json.js';
import { printable } from '../report/summary.js';
import { diagnosisJson, exposesJson, renderExposes, renderGatewayDiagnosis } from './gateway-report.js';
import type { Host } from './host.js';

interface GatewayFlags extends GatewayOptions {
  readonly json?: boolean;
}

interface ServeFlags extends GatewayOptions, Omit<ListenOptions, 'allowHosts' | 'allowOrigins'> {
  readonly transport: 'stdio' | 'http';
  readonly model?: string;
  readonly useCase?: string;
  readonly principal?: readonly string[];
  readonly acceptDegraded?: boolean;
  readonly approve?: readonly string[];
  readonly allowHosts?: readonly string[];
  readonly allowOrigins?: readonly string[];
}

const noticesTo =
  ({ stderr }: Host) =>
  (line: string): void =>
    void stderr.stream.write(`${printable(line)}\n`);

export async function runServe(paths: readonly string[], flags: ServeFlags, host: Host): Promise<number> {
  const { transport, model, useCase, principal = [], allowHosts = [], allowOrigins = [], ...options } = flags;
  const services = await host.services();
  const notice = noticesTo(host);
  const identity = {
    model,
    useCase,
    principals: principal,
    acceptsDegraded: flags.acceptDegraded,
    approvals: flags.approve,
  };
  const listening =
    transport === 'http'
      ? planListening({ ...options, allowHosts, allowOrigins }, identity, services.variables, notice)
      : undefined;
  const gateway = await openGateway(paths, { ...options, onNotice: notice }, services);
  await host.serveMcp({ gateway, identity, listening, notice }).finally(() => gateway.close());
  return 0;
}

export async function runList(paths: readonly string[], flags: GatewayFlags, host: Host): Promise<number> {
  const { stdout, allowsColour } = host;
  const exposes = await listExposes(paths, { ...flags, onNotice: noticesTo(host) }, await host.services());
  stdout.stream.write(
    flags.json ? renderJson(exposesJson(exposes)) : renderExposes(exposes, allowsColour && stdout.isInteractive),
  );
  return 0;
}

export async function runGatewayDoctor(paths: readonly string[], flags: GatewayFlags, host: Host): Promise<number> {
  const { stdout, allowsColour } = host;
  const services = await host.services();
  const diagnosis = await diagnoseGateway(paths, { ...flags, onNotice: noticesTo(host) }, services);
  stdout.stream.write(
    flags.json
      ? renderJson(diagnosisJson(diagnosis, await listExposes(paths, flags, services), flags))
      : renderGatewayDiagnosis(diagnosis, allowsColour && stdout.isInteractive),
  );
  return diagnosis.ok ? 0 : 1;
}
