// The flags of `mcp output-port`.
import type { Command } from 'commander';
import { choiceOption, type Declarer } from './declare.js';
import { withListening, withPolicy, withSources } from './server-flags.js';

export function declareGatewayCommands({ command: declare, run, host }: Declarer, program: Command): void {
  const load = () => import('./gateway.js');
  const outputPort = program
    .command('mcp')
    .description('Serve data to agents by the Model Context Protocol')
    .command('output-port')
    .description('The gateway, which holds agents to the contracts of the data that they read');
  const command = (verb: string, description: string, example: string): Command =>
    withSources(
      declare(verb, description, `fluid mcp output-port ${verb} ${example}`, outputPort)
        .argument('[contracts...]', 'FLUID, ODCS or LakeLogic contracts, or folders of them')
        .option('--promoted', 'in place of those, every promoted product of the state')
        .option('--expose-id <id>', 'only this expose (default: each that has an mcp block)')
        .option('--env <name>', 'apply an environment')
        .option('--server <name>', 'the ODCS server to read'),
    );

  withListening(withPolicy(command('serve', 'Answer MCP clients', 'contracts/ --model model-a --use-case analysis')))
    .addOption(choiceOption('--transport <name>', 'how clients connect', ['stdio', 'http']).default('stdio'))
    .action(run(async (paths, flags) => (await load()).runServe(paths, flags, host)));

  command('list', 'List the exposes, and say why any is not served', 'contracts/').action(
    run(async (paths, flags) => (await load()).runList(paths, flags, host)),
  );

  withPolicy(command('doctor', 'Try the policy, data, metrics, keys and audit of each expose', 'contracts/')).action(
    run(async (paths, flags) => (await load()).runGatewayDoctor(paths, flags, host)),
  );
}
