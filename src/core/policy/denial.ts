export interface Denial {
  readonly is: 'deny';
  readonly reason: string;
  readonly message: string;
}

export const deny = (reason: string, message: string): Denial => ({ is: 'deny', reason, message });
