import type { LineageEmitter } from '../../api/lineage.js';
import { type LineageMoment, lineageEvent } from '../../core/generate/openlineage.js';
import type { Services } from '../services.js';
import { lineageFolder } from '../state.js';
import { sideWork } from './side-work.js';

const PATIENCE_MILLISECONDS = 10_000;

/** An address without a path is a server's, as `OPENLINEAGE_URL` would be. Any other is the endpoint itself. */
function endpointOf(url: string): string {
  return /^https?:\/\/[^/?#]+\/?$/i.test(url) ? `${url.replace(/\/$/, '')}/api/v1/lineage` : url;
}

function post(url: string, body: string, signal: AbortSignal, { variables, sendHttp }: Services): Promise<void> {
  const key = (variables.FLUID_OPENLINEAGE_API_KEY || variables.OPENLINEAGE_API_KEY)?.trim();
  const request = {
    url: endpointOf(url),
    label: 'FLUID_OPENLINEAGE_URL',
    body,
    headers: { 'content-type': 'application/json' },
    authorization: key ? `Bearer ${key}` : undefined,
    patienceMilliseconds: PATIENCE_MILLISECONDS,
    signal,
  };
  return sendHttp(request, async () => {});
}

/** Posts or files a run's event, and gives it to the emitters. It never rejects, and gives a warning for each failure. */
export async function emitLineage(
  moment: LineageMoment & { readonly stateFolder: string },
  emitters: readonly LineageEmitter[],
  services: Services,
): Promise<string[]> {
  const { variables, appendLine, now } = services;
  const { type, run, stateFolder } = moment;
  const subject = `The lineage event ${type}`;
  const line = (): string => JSON.stringify(lineageEvent(moment, variables.OPENLINEAGE_NAMESPACE || 'fluid', now()));

  async function deliver(): Promise<string[]> {
    const url = variables.FLUID_OPENLINEAGE_URL?.trim();
    const unsent = url
      ? await sideWork(`${subject} was not posted.`, (signal) => post(url, line(), signal, services))
      : [];
    if (url && unsent.length === 0) return [];
    const path = `${lineageFolder(stateFolder, run.product_id)}/${run.run_id}.ndjson`;
    const unwritten = await sideWork(`${subject} was not written.`, () => appendLine(path, line()));
    if (unwritten.length > 0) return [...unsent, ...unwritten];
    return unsent.map((warning) => `${warning} It is kept in ${services.files.label(path)}.`);
  }

  const given = emitters.map((emitter) =>
    // Each has a copy of its own, which it may change.
    sideWork(`${subject} did not reach ${emitter.name}.`, (signal) => emitter.emit(JSON.parse(line()), signal)),
  );
  return (await Promise.all([deliver(), ...given])).flat();
}
