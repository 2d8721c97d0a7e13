import { asFinding, FluidError } from '../../core/diagnostics/errors.js';
import type { AlertChannel } from '../../core/model/recipe.js';
import type { Alert } from '../../core/model/run.js';
import { createOutbox } from '../outbox.js';
import type { Services } from '../services.js';
import type { Job } from './job.js';
import { sideWork } from './side-work.js';

/**
 * Sends an alert to the `file` and `webhook` channels, once to each target. It never rejects, and gives a warning for
 * each channel that failed.
 */
export async function sendAlert(
  alert: Alert,
  channels: readonly AlertChannel[],
  contractFile: string,
  services: Services,
): Promise<string[]> {
  const outbox = createOutbox(alert, contractFile, services);
  async function send(channel: AlertChannel): Promise<void> {
    const target = channel.target();
    if (!target) throw new FluidError('usage', 'It has no target.');
    if (!outbox.isNew(channel.kind, target)) return;
    return channel.kind === 'webhook' ? services.postAlert(target, alert) : outbox.append(target);
  }
  const outcomes = channels
    .filter(({ kind }) => kind !== 'log')
    .map((channel, _, all) => {
      const alike = all.filter(({ kind }) => kind === channel.kind);
      const which = alike.length > 1 ? `${channel.kind} ${alike.indexOf(channel) + 1}` : `its ${channel.kind}`;
      return sideWork(`The alert ${alert.kind} did not reach ${which}.`, () => send(channel));
    });
  return (await Promise.all(outcomes)).flat();
}

/** The files that alerts are appended to, which must hold no data. */
export function alertFiles({ cookbook, contract, services }: Job): string[] {
  return [...cookbook.channels.values()].flat().flatMap((channel) => {
    try {
      const target = channel.kind === 'file' && channel.target();
      return target ? [services.files.beside(contract.source.file, target)] : [];
    } catch (error) {
      // Sending an alert reports that.
      asFinding(error);
      return [];
    }
  });
}
