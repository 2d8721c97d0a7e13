import { lookup } from 'node:dns/promises';
import type { SendHttp } from '../../api/http.js';
import { FluidError } from '../../core/diagnostics/errors.js';
import type { Alert } from '../../core/model/run.js';
import type { Variables } from '../../core/model/variable.js';
import { shortened } from '../../core/model/wording.js';
import { ALLOW_VARIABLE, createGuard, type Resolver } from './guard.js';

const PATIENCE_MILLISECONDS = 10_000;
/** For all attempts, so that a server which drips its answer cannot hold a run. */
const DEADLINE_MILLISECONDS = 45_000;
/** Slack splits a longer message. */
const MAX_CHARACTERS = 3000;

const ESCAPES: Readonly<Record<string, string>> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };

/** Mentions and links need angle brackets, and `mrkdwn` turns the rest of the markup off. */
function slackMessage({ severity, kind, product_id, build_id, run_id, message }: Alert): string {
  const text = `[${severity}] ${kind} in ${product_id}, build ${build_id}\n${shortened(message, MAX_CHARACTERS)}\nRun ${run_id}`;
  return JSON.stringify({
    text: text.replace(/[&<>]/g, (sign) => ESCAPES[sign] ?? sign),
    mrkdwn: false,
    unfurl_links: false,
    unfurl_media: false,
  });
}

export async function postAlert(
  url: string,
  alert: Alert,
  variables: Variables,
  send: SendHttp,
  resolve: Resolver = (host) => lookup(host, { all: true }),
): Promise<void> {
  const signal = AbortSignal.timeout(DEADLINE_MILLISECONDS);
  const request = {
    url,
    label: 'the webhook',
    body: slackMessage(alert),
    headers: { 'content-type': 'application/json' },
    patienceMilliseconds: PATIENCE_MILLISECONDS,
    signal,
    vet: createGuard(variables[ALLOW_VARIABLE], resolve),
  };
  await send(request, async () => {}).catch((error: unknown) => {
    throw signal.aborted ? new FluidError('timeout', 'The webhook did not answer in time.') : error;
  });
}
