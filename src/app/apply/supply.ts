// A run's server and images, and the keys about them that turn out to do nothing.
import type { RunContext, Runner } from '../../api/runner.js';
import type { Tools } from '../../api/tools.js';
import { idleOfMode, idleOfStack } from '../../core/generate/deployment/idle-keys.js';
import { isMapping } from '../../core/model/document.js';
import { type ManagedServer, managedServer } from '../deploy/managed-server.js';
import { stackFor } from '../deploy/prepare.js';
import { deploymentModeOf, deploymentOf } from './deployment.js';
import type { Attempt, Driven } from './job.js';
import { optionsOf } from './run-context.js';
import { verifyImage } from './verify-image.js';

export interface Supply extends Pick<RunContext, 'deployment' | 'verifyImage'>, Pick<ManagedServer, 'tearDown'> {
  /** For when the runner has succeeded. */
  reportUnused(): void;
}

/** `place` names the build's `properties`. */
export function supplyOf(attempt: Attempt, work: Driven, runner: Runner, tools: Tools, place: string): Supply {
  const { journal, recipe, intent } = attempt;
  const options = optionsOf(work);
  const mode = deploymentModeOf(runner, options);
  /** The runner's own reason stands. */
  function report(key: string, reason: string): void {
    const named = work.is === 'program' ? `${place}.${key}` : `${place}.${runner.name}.${key}`;
    if (intent.kind !== 'teardown' && !journal.unenforced.has(named)) journal.unenforced.set(named, reason);
  }
  const means = {
    tools,
    report,
    warn: (message: string) => journal.warn(message, 'infra'),
    note: (message: string) => journal.log('info', message, 'infra'),
  };
  const stack = mode === 'managed' ? stackFor(attempt, recipe, options) : undefined;
  const managed = stack && managedServer(attempt, stack, options, means);
  for (const { key, reason } of [...idleOfMode(mode, options), ...(stack ? idleOfStack(stack) : [])])
    report(key, reason);
  const { server } = deploymentOf(runner, options, tools, managed?.reach);
  let [wasServed, wasVerified] = [false, false];
  return {
    deployment: {
      mode,
      server() {
        wasServed = true;
        return server();
      },
    },
    verifyImage(image) {
      wasVerified = true;
      return verifyImage(attempt, image, options, means);
    },
    tearDown: managed?.tearDown ?? ((release) => release()),
    reportUnused() {
      if (managed && !wasServed) report('deployment.managed', 'The build needed no server, so none was deployed.');
      if (isMapping(options) && options.image_signature && !wasVerified && !(managed && wasServed))
        report('image_signature', 'This run started no image.');
    },
  };
}
