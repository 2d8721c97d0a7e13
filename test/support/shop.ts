// A shop with metrics, and a gateway without a transport.
import { onTestFinished } from 'vitest';
import { openGateway } from '../../src/app/serve/gateway.js';
import { createServices } from '../../src/wiring.js';
import { product } from './contracts.js';

export const schemaOf = (types) =>
  Object.entries(types).map(([name, type]) => ({ name, ...(typeof type === 'string' ? { type } : type) }));
const csvAt = (name) => ({ platform: 'local', format: 'csv', location: { path: `${name}.csv` } });

export const SHOP_ROWS = {
  orders: 'id,customer_id,total,day\n1,1,100.10,2026-01-05\n2,2,200.20,2026-01-20\n3,,400.00,2026-02-01\n',
  lines: 'order_id,sku,quantity\n1,a,1\n1,b,1\n1,c,1\n2,a,2\n2,b,0\n3,a,4\n',
  customers: 'id,region\n1,north\n2,\n',
  balances: 'account,day,amount\na,2026-01-10,5\na,2026-01-31,7\nb,2026-01-31,10\na,2026-02-28,1\nb,2026-02-20,3\n',
};

const measure = (name, agg, expr, more = {}) => ({ name, agg, expr, createMetric: true, ...more });

export function shop(bindingOf = csvAt) {
  const expose = (exposeId, types, semantics) => ({
    exposeId,
    kind: 'table',
    binding: bindingOf(exposeId),
    mcp: {},
    contract: { schema: schemaOf(types) },
    semantics,
  });
  const timed = { defaultAggTimeDimension: 'day', dimensions: [{ name: 'day', type: 'time' }] };
  return product({
    exposes: [
      expose(
        'orders',
        { id: 'bigint', customer_id: 'bigint', total: 'decimal(12,2)', day: 'date' },
        {
          ...timed,
          entities: [
            { name: 'order', type: 'primary', expr: 'id' },
            { name: 'customer', type: 'foreign', expr: 'customer_id' },
          ],
          measures: [
            ...['sum', 'avg', 'count', 'min', 'max', 'median'].map((agg) => measure(`total_${agg}`, agg, 'total')),
            measure('buyers', 'count_distinct', 'customer_id'),
            measure('p25', 'percentile', 'total', { aggParams: { percentile: 0.25 } }),
            measure('p25_of', 'percentile', 'total', { aggParams: { percentile: 0.25, useDiscretePercentile: true } }),
          ],
          metrics: [
            { name: 'large', type: 'simple', measure: 'total_sum', filter: 'total > 300' },
            { name: 'small', type: 'derived', expr: 'total_sum - large' },
            { name: 'per_buyer', type: 'ratio', numerator: 'total_sum', denominator: 'buyers' },
            { name: 'units_per_order', type: 'ratio', numerator: 'units', denominator: 'total_count' },
            { name: 'nested', type: 'derived', expr: '3 * units_per_order / -(total_count - 2)' },
          ],
        },
      ),
      expose(
        'lines',
        { order_id: 'bigint', sku: 'string', quantity: 'int' },
        {
          entities: [{ name: 'order', type: 'foreign', expr: 'order_id' }],
          dimensions: [{ name: 'sku', type: 'categorical' }],
          measures: [measure('units', 'sum', 'quantity')],
        },
      ),
      expose(
        'customers',
        { id: 'bigint', region: 'string' },
        {
          entities: [{ name: 'customer', type: 'primary', expr: 'id' }],
          dimensions: [{ name: 'region', type: 'categorical' }],
        },
      ),
      expose(
        'balances',
        { account: 'string', day: 'date', amount: 'int' },
        {
          ...timed,
          measures: [
            measure('balance', 'sum', 'amount', { nonAdditiveDimension: { name: 'day', windowChoice: 'max' } }),
          ],
        },
      ),
    ],
  });
}

/** A request, and the values of its rows. The answers are model-labelled. */
export const SHOP_ANSWERS = [
  [{ metrics: ['total_sum', 'units'] }, [['700.30', 9]]],
  [
    { metrics: ['total_count', 'total_min', 'total_max', 'total_median', 'buyers', 'p25', 'p25_of'] },
    [[3, '100.10', '400.00', 200.2, 2, 150.15, '100.10']],
  ],
  [
    { metrics: ['total_avg', 'per_buyer', 'small', 'large'], by: ['day:month'] },
    [
      ['2026-01-01', 150.15, 150.15, '300.30', null],
      ['2026-02-01', 400, null, '0.00', '400.00'],
    ],
  ],
  [
    { metrics: ['total_sum', 'units'], by: ['region'] },
    [
      ['north', '100.10', 3],
      [null, '600.20', 6],
    ],
  ],
  [{ metrics: ['units_per_order', 'nested'], by: ['day:year'] }, [['2026-01-01', 3, -9]]],
  [{ metrics: ['nested'], filters: { day: '2026-01' } }, [[null]]],
  [
    { metrics: ['balance'], by: ['metric_time:month'] },
    [
      ['2026-01-01', 17],
      ['2026-02-01', 1],
    ],
  ],
  [
    { metrics: ['balance'], by: ['account'] },
    [
      ['a', 1],
      ['b', 3],
    ],
  ],
  [{ metrics: ['balance', 'total_count', 'units'], by: ['day:quarter'] }, [['2026-01-01', 1, 3, 9]]],
  [
    { metrics: ['units'], by: ['sku'], filters: { order__customer__region: { ne: 'north' }, quantity: { gte: 1 } } },
    [['a', 6]],
  ],
  [{ metrics: ['units'], by: ['sku'], orderBy: ['-units'], limit: 1 }, [['a', 7]]],
  [{ metrics: ['units'], filters: { sku: ["a' OR '1'='1", 'c'] } }, [[1]]],
];

export async function gatewayIn(cwd, { paths = ['c.yaml'], ...options } = {}, variables = {}) {
  const services = createServices({
    cwd,
    variables: { FLUID_MCP_RATE_LIMIT: '0', ...variables },
    stdin: () => process.stdin,
    now: () => new Date(),
    importModule: (url) => import(url),
  });
  const gateway = await openGateway(paths, { allowSql: true, ...options }, services);
  onTestFinished(() => gateway.close());
  return async (tool, args = {}, caller = {}) =>
    (await gateway.call(tool, args, { principals: [], authKind: 'none', ...caller })).body;
}
