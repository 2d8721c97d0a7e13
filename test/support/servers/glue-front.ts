// moto runs no job, never fails one, and has neither UpdateJob nor BatchStopJobRun. This stands in front of it for those.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** A call to moto's Glue, as a status and a body. */
export async function askGlue({ url }, action, input, region = 'eu-west-1') {
  const authorization = `AWS4-HMAC-SHA256 Credential=testing/20260101/${region}/glue/aws4_request`;
  const headers = { authorization, 'x-amz-target': `AWSGlue.${action}`, 'content-type': 'application/x-amz-json-1.1' };
  const reply = await fetch(url, { method: 'POST', headers, body: JSON.stringify(input) });
  return [reply.status, JSON.parse((await reply.text()) || '{}')];
}

export const glueFault = (name, status = 400, message = 'No.') => [status, { __type: name, message }];

/**
 * For one test. The runs that are started take their states from `states` in turn, and later ones are moto's. A function
 * in `instead`, under an action's name, answers in its place; where it gives nothing, the connection is broken.
 */
export async function glueFront(moto, { states = [], instead = {} } = {}) {
  const front = { calls: [], states: new Map(), env: {}, instead };
  const withState = (run) => ({ ...run, ...front.states.get(run.Id) });

  async function answer(action, input, region) {
    if (action === 'UpdateJob') return askGlue(moto, 'CreateJob', { Name: input.JobName, ...input.JobUpdate }, region);
    if (action === 'BatchStopJobRun') {
      for (const id of input.JobRunIds) front.states.set(id, { JobRunState: 'STOPPED' });
      return [200, { SuccessfulSubmissions: input.JobRunIds.map((JobRunId) => ({ JobRunId })), Errors: [] }];
    }
    const [status, body] = await askGlue(moto, action, input, region);
    if (body.JobRunId && states.length > 0) front.states.set(body.JobRunId, states.shift());
    return [status, { ...body, JobRun: body.JobRun && withState(body.JobRun), JobRuns: body.JobRuns?.map(withState) }];
  }

  const server = createServer(async (request, response) => {
    const action = request.headers['x-amz-target'].replace('AWSGlue.', '');
    const input = await json(request);
    const region = request.headers.authorization.split('/')[2];
    front.calls.push({ action, input, region });
    const usual = () => answer(action, input, region);
    const [status, body] = (await (front.instead[action] ?? usual)(usual)) ?? [];
    if (status === undefined) response.destroy();
    else response.writeHead(status, { 'content-type': 'application/x-amz-json-1.1' }).end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  front.env = { ...moto.env, AWS_ENDPOINT_URL: `http://127.0.0.1:${server.address().port}` };
  return front;
}
