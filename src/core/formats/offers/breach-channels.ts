// Who hears of a change of status: FLUID's `observability`, which the other formats have for the whole contract.
import { formatPointer } from '../../diagnostics/position.js';
import type { Contract } from '../../model/contract.js';
import { BREACH_SEVERITIES, type BreachChannel } from '../../model/incident.js';
import type { Variables } from '../../model/variable.js';
import { Entry } from '../entry.js';
import { oneOf } from '../fluid/recipes/values.js';
import { settingReader } from '../read-settings.js';
import { ownKey } from './own-keys.js';

function channelOf(entry: Entry, kind: BreachChannel['kind']): BreachChannel {
  const name = formatPointer(entry.at);
  const severity = oneOf(entry.get('severity'), BREACH_SEVERITIES) ?? 'info';
  return { name, kind, severity, setting: settingReader(name, (key) => [entry.get(key)]) };
}

export function readBreachChannels({ source, format }: Contract, variables: Variables): BreachChannel[] {
  const root = new Entry(source.document, [], { variables, unset: [] });
  const holders =
    format.name === 'fluid'
      ? root
          .get('exposes')
          .items()
          .map((expose) => expose.get('observability'))
      : [ownKey(format.name, 'observability', root)];
  return holders.flatMap((holder) => [
    // FLUID says that this kind of webhook is Slack's.
    ...holder
      .dig('alert', 'channels')
      .items()
      .map((entry) => channelOf(entry, oneOf(entry.get('kind'), ['log', 'file']) ?? 'slack')),
    ...holder
      .get('onBreach')
      .items()
      .map((entry) =>
        channelOf(entry, oneOf(entry.get('type'), ['slack', 'webhook', 'pagerduty', 'email']) ?? 'custom'),
      ),
  ]);
}
