// A time in which a product was blocked or degraded, and the alerts about it. Users store it, so keys are only added.
import type { Status } from './status.js';

export interface StatusChange {
  readonly at: string;
  readonly status: Status;
  readonly reason: string;
}

export interface Incident {
  /** Counts from 1 within a major version of a product. */
  readonly number: number;
  /** Rises with each write, so that of several who see one change, one tells of it. */
  readonly version: number;
  /** Oldest first. One that is neither blocked nor degraded is the last, and closes it. */
  readonly changes: readonly StatusChange[];
  /** The names of the channels that have not heard of the last change. */
  readonly untold: readonly string[];
  /** Until then, they are left to whoever is trying. */
  readonly retryAt: string;
  /** The id that it was opened under, if that was in another major version. */
  readonly id?: string | undefined;
  /** Whether it goes on in another major version. What is left here only keeps its number from being used again. */
  readonly isHandedOver?: boolean | undefined;
}

export const BREACH_SEVERITIES = ['info', 'warning', 'critical'] as const;
export type BreachSeverity = (typeof BREACH_SEVERITIES)[number];

/** Its settings are resolved when they are asked for, since they are secrets. An unset variable throws. */
export interface BreachChannel {
  /** Where the contract states it. */
  readonly name: string;
  readonly kind: 'log' | 'file' | 'slack' | 'webhook' | 'pagerduty' | 'email' | 'custom';
  /** It hears of incidents that have been at least this grave. */
  readonly severity: BreachSeverity;
  setting(key: 'url' | 'path' | 'target' | 'channel'): string | undefined;
}

/** What a webhook or a file gets. It holds no value of the data. */
export interface StatusAlert {
  readonly kind: 'incident_opened' | 'incident_changed' | 'incident_closed';
  readonly severity: 'info' | 'warn' | 'error';
  readonly message: string;
  readonly product_id: string;
  readonly environment: string;
  /** The same for all alerts of one incident. */
  readonly incident_id: string;
  readonly status: Status;
  readonly timestamp: string;
}

export const isTrouble = (status: Status | undefined): boolean => status === 'blocked' || status === 'degraded';

export const isOpen = ({ changes, isHandedOver }: Incident): boolean =>
  !isHandedOver && isTrouble(changes.at(-1)?.status);
