// `mcp output-port serve|list|doctor`.
import { diagnoseGateway } from '../app/serve/diagnose.js';
import { openGateway } from '../app/serve/gateway.js';
import type { GatewayOptions } from '../app/serve/gateway-types.js';
import { listExposes } from '../app/serve/list.js';
import { planListening } from '../app/serve/serving.js';
import { renderJson } from '../report/json.js';
import { printable } from '../report/summary.js';
import { diagnosisJson, exposesJson, renderExposes, renderGatewayDiagnosis } from './gateway-report.js';
import type { Host } from './host.js';
import { identityOf, type ListenFlags, listenOptionsOf } from './listen-flags.js';

interface GatewayFlags extends GatewayOptions {
  readonly json?: boolean;
}

interface ServeFlags extends GatewayOptions, ListenFlags {
  readonly transport: 'stdio' | 'http';
}

const noticesTo =
  ({ stderr }: Host) =>
  (line: string): void =>
    void stderr.stream.write(`${printable(line)}\n`);

export async function runServe(paths: readonly string[], flags: ServeFlags, host: Host): Promise<number> {
  const services = await host.services();
  const [notice, identity] = [noticesTo(host), identityOf(flags)];
  const listening =
    flags.transport === 'http'
      ? planListening(listenOptionsOf(flags), identity, services.variables, notice)
      : undefined;
  const gateway = await openGateway(paths, { ...flags, onNotice: notice }, services);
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
