import { exitCodeOf, FluidError, InvalidContractError } from '../core/diagnostics/errors.js';
import { renderJson } from '../report/json.js';
import { redacted } from '../report/redact.js';
import { printable } from '../report/summary.js';
import type { Host } from './host.js';

/** Read from the raw arguments, since the error may be that they cannot be parsed. */
function wantsJson(args: readonly string[]): boolean {
  const line = ` ${args.join(' ')} `;
  return (
    / --json /.test(line) || / --format[ =]json /.test(line) || (args[0] === 'test' && / --output[ =]json /.test(line))
  );
}

/** Says what went wrong, as JSON on stdout or as text on stderr, and gives the exit code. */
export function reportFailure(error: unknown, args: readonly string[], { stdout, stderr, version }: Host): number {
  const isExpected = error instanceof FluidError;
  const message = isExpected
    ? redacted(error.message, args)
    : `A bug in fluid-contracts ${version}: ${String(error).split('\n')[0]}. Please report it to the project's issue tracker with the output of --debug.`;
  if (wantsJson(args)) {
    const findings = error instanceof InvalidContractError ? { findings: error.findings } : {};
    stdout.stream.write(renderJson({ error: { code: isExpected ? error.code : 'internal', message, ...findings } }));
  } else {
    stderr.stream.write(`error: ${message.split('\n').map(printable).join('\n')}\n`);
  }
  if (args.includes('--debug')) {
    for (let cause = error; cause instanceof Error; cause = cause.cause)
      stderr.stream.write(`${redacted(cause.stack ?? '', args)}\n`);
  }
  return isExpected ? exitCodeOf(error) : 4;
}
