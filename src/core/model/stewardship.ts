/** What a contract says for those who decide whether to rely on its product. */
export interface Stewardship {
  readonly replacement: string | undefined;
  readonly noticePeriod: string | undefined;
  readonly retention: string | undefined;
  /** Addresses, by what they lead to, such as `runbook`. */
  readonly docs: Readonly<Record<string, string>>;
}
