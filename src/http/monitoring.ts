// What Prometheus scrapes.
import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';
import type { ProductSummary } from '../core/model/http-api.js';

export interface Monitoring {
  answered(route: string, status: number, seconds: number): void;
  checked(outcome: string): void;
  /** Without products, the state could not be read. */
  scrape(products: readonly ProductSummary[] | undefined): Promise<Response>;
}

export function createMonitoring(): Monitoring {
  const registry = new Registry();
  const registers = [registry];
  collectDefaultMetrics({ register: registry });
  const gauge = (name: string, help: string, ...labelNames: string[]): Gauge =>
    new Gauge({ name: `fluid_${name}`, help, labelNames, registers });
  const requests = new Histogram({
    name: 'fluid_http_request_duration_seconds',
    help: 'The time until a response begins.',
    labelNames: ['route', 'status'],
    buckets: [0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60],
    registers,
  });
  const checks = new Counter({
    name: 'fluid_scheduled_checks_total',
    help: 'The checks that this server has run.',
    labelNames: ['outcome'],
    registers,
  });
  const isUp = gauge('state_up', 'Whether the state can be read.');
  const statuses = gauge('product_status', '1 for the status that a product has.', 'product', 'status');
  const failing = gauge('product_failing_rules', 'Its blocking and degrading rules that fail.', 'product');
  const observed = gauge('product_observed_timestamp_seconds', 'When it was last checked or loaded.', 'product');
  return {
    answered: (route, status, seconds) => requests.observe({ route, status }, seconds),
    checked: (outcome) => checks.inc({ outcome }),
    async scrape(products) {
      isUp.set(products ? 1 : 0);
      for (const each of [statuses, failing, observed]) each.reset();
      for (const { ref: product, status, tests, observed_at: at } of products ?? []) {
        statuses.set({ product, status }, 1);
        failing.set({ product }, tests.failed);
        if (at !== null) observed.set({ product }, Date.parse(at) / 1000);
      }
      return new Response(await registry.metrics(), { headers: { 'content-type': registry.contentType } });
    },
  };
}
