/** `standard` is Postgres, DuckDB, and any text that gives no clue. */
export type Dialect = 'standard' | 'mysql' | 'sqlserver' | 'sqlite' | 'spark' | 'bigquery' | 'snowflake';

const CLUES: readonly (readonly [Dialect, RegExp])[] = [
  ['mysql', /\bENGINE ?= ?\w|\bAUTO_INCREMENT\b|\/\*!\d{5}/i],
  ['sqlserver', /^GO *$|\bdbo\]?\.|\b(uniqueidentifier|datetime2|nonclustered|key clustered)\b|char\]?\(max\)/im],
  ['sqlite', /^PRAGMA |\bKEY AUTOINCREMENT\b|\bWITHOUT ROWID\b|\) ?STRICT ?;|\bsqlite_sequence\b/im],
  ['spark', /\bUSING (delta|parquet|iceberg|orc|csv)\b|\b(TBLPROPERTIES|STORED AS|PARTITIONED BY)\b/i],
  ['bigquery', /\b(INT64|FLOAT64|BIGNUMERIC)\b|\bOPTIONS ?\(\s*description\b/i],
  ['snowflake', /\bTIMESTAMP_[NL]?TZ\b|\bNUMBER\(\d|\(16777216\)|\bTRANSIENT TABLE\b/i],
];

const SAMPLE = 1_000_000;

/** The same words mean different things: `TINYINT` is unsigned in SQL Server, and `'\'` is whole in Postgres. */
export function guessDialect(text: string): Dialect {
  if (/^-- PostgreSQL database/m.test(text)) return 'standard';
  const code = text.slice(0, SAMPLE).replace(/--.*|'[^'\n]*'|\/\*(?!!)[^*]{0,2000}\*\//g, ' ');
  return CLUES.find(([, clue]) => clue.test(code))?.[0] ?? 'standard';
}

export function escapesWithBackslash(dialect: Dialect): boolean {
  return ['mysql', 'spark', 'bigquery', 'snowflake'].includes(dialect);
}
