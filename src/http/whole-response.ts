/** The platform would make a stream of the text, which takes longer than all else that a request needs. */
export class WholeResponse extends Response {
  /** `listen` writes it, in place of the body. */
  readonly content: string;

  constructor(content: string, status: number, headers: Record<string, string>) {
    super(null, { status, headers });
    this.content = content;
  }
}
