/** JSON-RPC's code for an error that is the server's own to define. */
const SERVER_ERROR = -32000;

/** The answer to a request that never reached the protocol. */
export function failure(
  status: number,
  message: string,
  { code = SERVER_ERROR, headers = {} }: { readonly code?: number; readonly headers?: Record<string, string> } = {},
): Response {
  return Response.json({ jsonrpc: '2.0', id: null, error: { code, message } }, { status, headers });
}
