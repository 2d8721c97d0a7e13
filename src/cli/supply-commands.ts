// The flags of the commands about the images and servers that engines run on.
import type { Command } from 'commander';
import { choiceOption, type Declarer } from './declare.js';

export function declareSupplyCommands({ command, run, host }: Declarer, generate: Command): void {
  const load = () => import('./supply.js');

  command(
    'verify-signature',
    "Verify an image's signature and provenance, and print its digest",
    'fluid verify-signature ghcr.io/shop/source:1.2 --public-key cosign.pub --slsa-provenance required',
  )
    .argument('<image>', 'a container image, by its tag or digest')
    .option('--public-key <key>', "a file, a secret's reference or a KMS address (default: FLUID_COSIGN_KEY)")
    .addOption(
      choiceOption('--slsa-provenance <demand>', 'whether it needs SLSA provenance by that key (default: optional)', [
        'required',
        'optional',
        'disabled',
      ]),
    )
    .option('--ignore-tlog', 'accept a signature that is in no transparency log, and contact only the registry')
    .option('--trusted-root <file>', "a private Sigstore's trusted root, in place of the public one")
    .action(run(async (image, flags) => (await load()).runVerifySignature(image, flags, host)));

  command(
    'deployment',
    'Write the Compose file, Helm chart or OpenTofu module of a managed engine',
    'fluid generate deployment orders.fluid.yaml -o deploy',
    generate,
  )
    .argument('<contract>', 'a FLUID contract')
    .requiredOption('-o, --output <folder>', 'where to write')
    .option('--env <name>', 'apply an environment')
    .option('--build <id>', 'only this build')
    .option('--no-verify', 'leave the images by their tags, and contact no registry')
    .action(run(async (contract, flags) => (await load()).runGenerateDeployment(contract, flags, host)));
}
