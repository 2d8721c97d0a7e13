// Sends an alert about status to one channel.
import { FluidError } from '../../core/diagnostics/errors.js';
import { forSlack, PAGERDUTY_EVENTS, pagerDutyEvent, slackMessage } from '../../core/generate/alert-payloads.js';
import type { BreachChannel, StatusAlert } from '../../core/model/incident.js';
import type { Outbox } from '../outbox.js';
import type { Services } from '../services.js';

export interface Telling {
  readonly alert: StatusAlert;
  readonly outbox: Outbox;
  log(line: string): void;
}

export async function tell(channel: BreachChannel, telling: Telling, services: Services): Promise<void> {
  const { alert, outbox } = telling;
  const { postJson, sendMail, sha256 } = services;
  const place = (['url', 'path', 'target', 'channel'] as const).map((key) => channel.setting(key));
  if (!outbox.isNew(channel.kind, ...place)) return;
  function required(...keys: readonly ('url' | 'path' | 'target')[]): string {
    const value = keys.map((key) => channel.setting(key)).find(Boolean);
    if (value) return value;
    throw new FluidError('usage', `It has no ${keys[0]}.`);
  }
  const text = `${alert.message}\nIncident ${alert.incident_id}`;
  switch (channel.kind) {
    case 'log':
      return telling.log(`Alert ${alert.kind}: ${alert.message}`);
    case 'file':
      return outbox.append(required('path'));
    case 'slack':
      return postJson(required('url', 'target'), slackMessage(forSlack(text), channel.setting('channel')));
    case 'webhook':
      return postJson(required('url', 'target'), alert);
    case 'pagerduty':
      return postJson(
        channel.setting('url') ?? PAGERDUTY_EVENTS,
        pagerDutyEvent(alert, required('target'), sha256(alert.incident_id)),
      );
    case 'email':
      return sendMail(required('target'), `${alert.product_id} is ${alert.status}`, text);
    case 'custom':
      throw new FluidError('unsupported-source', 'Only slack, webhook, pagerduty and email can be told.');
  }
}
