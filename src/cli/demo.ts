// `demo`.
import { buildDemo, type Demo } from '../app/demo/demo.js';
import { renderJson } from '../report/json.js';
import { printable } from '../report/summary.js';
import type { Host } from './host.js';
import { runServe, type ServeFlags } from './serve.js';

const STEPS = {
  ask: ['fluid query contracts/revenue.fluid.yaml --metric revenue,average_order --by category'],
  break: [
    'echo 99,2026-01-01T12:00:00Z,buyer@example.com,DE,TEA-1,-5 >> data/orders.csv',
    'fluid check --record contracts/orders.fluid.yaml',
  ],
  mend: ['fluid apply contracts/orders.fluid.yaml --full-refresh'],
};

const quoted = (word: string): string =>
  /^[\w./][\w./-]*$/.test(word) ? word : `-- '${word.replaceAll("'", "'\\''")}'`;

function guide({ folder }: Demo): string {
  const lines = (commands: readonly string[]): string =>
    commands.map((command) => `  ${printable(command)}\n`).join('');
  return [
    `\nThree products, with a made-up week of loads: shop.orders → shop.sales → shop.revenue.\n`,
    `Ask for a metric:\n${lines([`cd ${quoted(folder)}`, ...STEPS.ask])}`,
    `Break one. shop.orders turns blocked, the other two degraded, and agents are refused:\n${lines(STEPS.break)}`,
    `Mend it, and all three recover:\n${lines(STEPS.mend)}`,
  ].join('\n');
}

export async function runDemo(
  folder: string,
  flags: ServeFlags & { readonly serve: boolean },
  host: Host,
): Promise<number> {
  const demo = await buildDemo(folder, host.signal, await host.services());
  const text = (demo.isNew ? '' : '\nThe folder held the demo already. Delete it to start anew.\n') + guide(demo);
  const json = { folder: demo.folder, is_new: demo.isNew, commands: STEPS };
  if (flags.serve)
    return runServe({ ...flags, stateRoot: demo.stateRoot, checkout: demo.folder }, host, { text, json });
  host.stdout.stream.write(flags.json ? renderJson(json) : `${text.trimStart()}\nServe it:\n  fluid serve\n`);
  return 0;
}
