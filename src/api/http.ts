export interface HostAddress {
  readonly address: string;
  readonly family: number;
}

export interface HttpRequest {
  /** It may be a secret, so no error repeats it. */
  readonly url: string;
  /** What errors call the other end, as in "the webhook". */
  readonly label: string;
  /** By default a POST where there is a body, and else a GET. */
  readonly method?: string | undefined;
  readonly body?: string | undefined;
  /** Hands a refusal to the reader too, once it is not to be tried again. */
  readonly takesAnyStatus?: boolean | undefined;
  /** For a request that may have taken effect though it failed. Only 429 is then tried again. */
  readonly isSentOnce?: boolean | undefined;
  readonly headers?: Readonly<Record<string, string>> | undefined;
  /** Sent to the origin of `url` alone, and never without TLS to another machine. */
  readonly authorization?: string | undefined;
  /** How long the other end may be silent. */
  readonly patienceMilliseconds: number;
  readonly signal?: AbortSignal | undefined;
  /** The only addresses at which a host may be contacted. It is asked before each connection, and throws to refuse. */
  readonly vet?: ((host: string) => Promise<readonly HostAddress[]>) | undefined;
}

/** A reply of success or 304, unless the request takes any. */
export interface HttpReply {
  readonly status: number;
  /** Where the redirects ended. */
  readonly url: URL;
  header(name: string): string | undefined;
  /** As it was sent. It throws where it is cut off. */
  readonly body: AsyncIterable<Uint8Array>;
}

/** Follows redirects. After 429, 5xx or a broken connection it starts over a few times, and calls `read` anew. */
export type SendHttp = <T>(request: HttpRequest, read: (reply: HttpReply) => Promise<T>) => Promise<T>;
