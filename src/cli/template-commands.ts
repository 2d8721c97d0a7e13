// The flags of `template apply`.
import type { Command } from 'commander';
import { choiceOption, collect, type Declarer } from './declare.js';

export function declareTemplateCommands({ command, run, host }: Declarer, program: Command): void {
  const template = program.command('template').description('Standardise many contracts with a shared template');
  command(
    'apply',
    'Merge a template into contracts, all or none, and keep their comments and layout',
    'fluid template apply --base-template _shared/base_silver.yaml --registry finance/_registry.yaml --stage silver --dry-run',
    template,
  )
    .argument('[contracts...]', 'contracts, or folders to search for them, in place of a registry')
    .requiredOption('--base-template <file>', 'the keys that every contract is to have')
    .option('--registry <file>', 'apply it to the enabled entries of this registry (repeatable)', collect)
    .option('--stage <layer>', 'only to the contracts of this layer, such as silver')
    .option(
      '--list-merge-keys <paths>',
      'the lists to merge, such as quality.row_rules,exposes[].tags (default: those of rules and steps)',
      collect,
    )
    .addOption(
      choiceOption('--list-mode <mode>', "where the template's items go (default: append)", [
        'append',
        'prepend',
        'replace',
      ]),
    )
    .option('--soft-delete', 'have deleted rows flagged with a time, and not removed')
    .option('--dry-run', 'show the diff, and write nothing')
    .action(run(async (paths, flags) => (await import('./template.js')).runTemplateApply(paths, flags, host)));
}
