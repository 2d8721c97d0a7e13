import type { Services } from '../app/services.js';
import { renderJson } from '../report/json.js';
import type { Host } from './host.js';

/** A command that prints what a use case answers. */
export function printing<Target, Options, Answer>(
  ask: (target: Target, options: Options, services: Services) => Promise<Answer>,
  render: (answer: Answer, colour: boolean) => string,
  exitCodeOf: (answer: Answer) => number = () => 0,
): (target: Target, flags: Options & { readonly json?: boolean }, host: Host) => Promise<number> {
  return async (target, flags, { services, signal, stdout, allowsColour }) => {
    const answer = await ask(target, { ...flags, signal }, await services());
    stdout.stream.write(flags.json ? renderJson(answer) : render(answer, allowsColour && stdout.isInteractive));
    return exitCodeOf(answer);
  };
}
