// The raw files of the demo's shop. They are made up, and alike on every machine but for their dates.

const ARTICLES = [
  ['TEA-1', 'Green tea', 'tea', '6.50'],
  ['TEA-2', 'Breakfast tea', 'tea', '4.90'],
  ['COF-1', 'Espresso beans', 'coffee', '12.00'],
  ['COF-2', 'Filter coffee', 'coffee', '8.40'],
  ['KIT-1', 'Teapot', 'equipment', '34.00'],
  ['KIT-2', 'Hand grinder', 'equipment', '59.00'],
] as const;
const COUNTRIES = ['DE', 'FR', 'NL', 'DE', 'ES'];
const DAY = 86_400_000;

const csv = (rows: readonly (readonly unknown[])[]): string => rows.map((row) => `${row.join(',')}\n`).join('');

export const ARTICLES_CSV = csv([['sku', 'article', 'category', 'price'], ...ARTICLES]);

/** The orders of the day before `end`. On most days a few break a rule. */
export function ordersCsv(day: number, end: Date): string {
  const count = 180 + ((day * 37) % 60);
  const rows = Array.from({ length: count }, (_, at) => {
    const id = 1000 * (day + 1) + at;
    const time = new Date(end.getTime() - DAY + (at * DAY) / count).toISOString().replace(/\.\d+/, '');
    const isAmong = (faults: number, place: number): boolean => at % 30 === place && at / 30 < faults;
    return [
      id,
      time,
      `buyer-${(id * 31) % 400}@example.com`,
      isAmong(day % 3 === 1 ? 2 : 0, 11) ? 'Germany' : COUNTRIES[(id * 7) % COUNTRIES.length],
      ARTICLES[((id * id) % 101) % ARTICLES.length]?.[0],
      isAmong((day * 5) % 7, 4) ? 0 : 1 + (((id * id) % 13) % 4),
    ];
  });
  return csv([['order_id', 'ordered_at', 'email', 'country', 'sku', 'quantity'], ...rows]);
}
