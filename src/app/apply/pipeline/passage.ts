import { sqlOf } from '../../../core/checks/own-sql.js';
import { FluidError, hasCode } from '../../../core/diagnostics/errors.js';
import type { Column } from '../../../core/model/contract.js';
import type { Lookup, Operation, Pipeline, Transformation } from '../../../core/model/pipeline.js';
import type { Rule } from '../../../core/model/rule.js';
import { counted } from '../../../core/model/wording.js';
import { landedColumn } from '../../../core/runs/landed-types.js';
import {
  columnOf,
  hasNoItems,
  lookUp,
  queryOf,
  requireColumn,
  type Table,
  withColumns,
} from '../../../core/runs/operations.js';
import type { Controls } from '../../../core/runs/staging.js';
import { namesReadBy } from '../../../core/runs/step-reads.js';
import { castTo } from '../../../core/sql/duckdb/types.js';
import { join, NULL, name, type Sql, sql } from '../../../core/sql/sql.js';
import { wordsOf } from '../../../core/sql/words.js';
import { toRuleResult } from '../../check/results.js';
import type { Part, Screened } from '../delivery.js';
import { withoutSensitiveValues } from '../discreet.js';
import type { Landing } from '../landing.js';
import { stored } from '../links.js';
import type { References } from './references.js';
import { type Sieve, screenRows } from './screen.js';

export interface Watcher {
  stepped(operation: Operation): void;
  /** Only where rows were rejected. */
  sifted(before: Table, after: Table): Promise<void>;
}

/** The rows of one load on their way through a pipeline. Each step stores them anew, in their order. */
export class Passage {
  rows: Table & { readonly count: number };
  readonly screened: Screened[] = [];
  watcher: Watcher | undefined;
  readonly #landing: Landing;
  readonly #pipeline: Pipeline;
  readonly #links: References['links'];
  readonly #controlsOf: (part: Part) => Controls;

  constructor(
    landing: Landing,
    pipeline: Pipeline,
    links: References['links'],
    rows: Passage['rows'],
    controlsOf: (part: Part) => Controls,
  ) {
    this.#landing = landing;
    this.#pipeline = pipeline;
    this.#links = links;
    this.rows = rows;
    this.#controlsOf = controlsOf;
  }

  async become(query: Sql): Promise<void> {
    await this.#moveTo(await stored(this.#landing.attempt, query));
  }

  has({ physicalName }: Column): boolean {
    return columnOf(this.rows, physicalName) !== undefined;
  }

  /** JSON has no key for a column that is null in every row. */
  async addAsNull(columns: readonly Column[]): Promise<void> {
    const nulls = columns
      .filter((column) => !this.has(column))
      .map(
        (column) => [column.physicalName, castTo(NULL, landedColumn(column, undefined, undefined).storage)] as const,
      );
    if (nulls.length > 0)
      await this.become(sql`SELECT ${withColumns(this.rows, nulls)} FROM ${this.rows.relation} AS source`);
  }

  async screen(sieve: Sieve): Promise<void> {
    if (sieve.columns.length + sieve.rules.length === 0) return;
    await this.#addNamed(
      sieve.rules.flatMap((rule) => [
        ...wordsOf(sqlOf(rule) ?? ''),
        ...rule.columns.map(({ physicalName }) => physicalName),
      ]),
    );
    const { rows, screened } = await screenRows(
      this.#landing,
      this.#landing.dataset.name,
      this.rows,
      sieve,
      this.#controlsOf,
    );
    this.screened.push(screened);
    if (rows.count < this.rows.count) await this.watcher?.sifted(this.rows, rows);
    await this.#moveTo(rows);
  }

  /** One faulty value keeps a declared column text, in which 9 comes after 10. This rejects it, and types the others. */
  async typeColumns(names: readonly string[]): Promise<void> {
    const { dataset } = this.#landing;
    const columns = dataset.columns.filter(
      ({ physicalName, type }) =>
        !['string', 'any'].includes(type.kind) &&
        names.some((each) => each.toLowerCase() === physicalName.toLowerCase()) &&
        columnOf(this.rows, physicalName)?.storage.kind === 'text',
    );
    const rules = dataset.rules.filter(
      (rule) => rule.demand.is === 'type' && rule.columns.every((column) => columns.includes(column)),
    );
    await this.screen({ columns, rules });
  }

  async transform({ key, operation, guards }: Transformation): Promise<void> {
    const { attempt } = this.#landing;
    try {
      // A contract's own query names no column for sure, so it is given none that the rows lack.
      if (operation.is !== 'query') await this.#addNamed(namesReadBy(operation));
      await this.#warnOfLosses(operation, key);
      await this.screen({ columns: [], rules: guards });
      if (operation.is === 'lookup') await this.#lookUp(operation, key);
      else
        await this.become(
          queryOf(
            operation,
            this.rows,
            this.#pipeline.aliases.filter((alias) => !this.#links.has(alias)),
          ),
        );
      this.watcher?.stepped(operation);
      attempt.journal.log('info', `${key} gave ${counted(this.rows.count, 'row')}.`);
    } catch (error) {
      const cause = withoutSensitiveValues(error, attempt.contract.datasets);
      throw hasCode(cause, 'query-failed') ? new FluidError(cause.code, `${key} failed. ${cause.message}`) : cause;
    }
  }

  async #warnOfLosses(operation: Operation, key: string): Promise<void> {
    const { attempt, dataset } = this.#landing;
    const countsOf = async (...tests: readonly Sql[]): Promise<number[]> => {
      const counts = join(tests.map((test) => sql`count(*) FILTER (${test})`));
      return ((await attempt.bench.rows(sql`SELECT ${counts} FROM ${this.rows.relation}`))[0] ?? []).map(Number);
    };
    if (operation.is === 'explode') {
      const [empty = 0] = await countsOf(hasNoItems(requireColumn(this.rows, operation.column)));
      if (empty > 0)
        attempt.journal.warn(`${key} left out ${counted(empty, 'row')} with nothing in ${operation.column}.`);
    }
    const compared =
      operation.is === 'query' ? namesReadBy(operation) : operation.is === 'deduplicate' ? operation.by : [];
    for (const { name: own, storage } of compared.flatMap((each) => columnOf(this.rows, each) ?? [])) {
      const isText = dataset.columns.some(({ physicalName, type }) => physicalName === own && type.kind === 'string');
      if (storage.kind !== 'text' || isText) continue;
      const isNumber = sql`TRY_CAST(${name(own)} AS DOUBLE) IS NOT NULL`;
      const [numbers = 0, others = 0] = await countsOf(isNumber, sql`${name(own)} IS NOT NULL AND NOT (${isNumber})`);
      if (others > 0 && numbers > others)
        attempt.journal.warn(
          `${key} gets ${own} as text, in which 9 comes after 10, since it is no number in ${counted(others, 'row')}. A cast before it rejects those.`,
        );
    }
  }

  #addNamed(names: readonly string[]): Promise<void> {
    const wanted = new Set(names.map((each) => each.toLowerCase()));
    return this.addAsNull(
      this.#landing.dataset.columns.filter(({ physicalName }) => wanted.has(physicalName.toLowerCase())),
    );
  }

  async #moveTo(rows: Passage['rows']): Promise<void> {
    await this.#landing.attempt.bench.rows(sql`DROP TABLE ${this.rows.relation}`);
    this.rows = rows;
  }

  /** An orphan is a violation that keeps its row, unless the contract says what becomes of it. */
  async #lookUp(lookup: Lookup, key: string): Promise<void> {
    const { attempt, dataset } = this.#landing;
    const { bench, journal, contract } = attempt;
    const reference = this.#links.get(lookup.link);
    if (reference === undefined) throw new FluidError('query-failed', 'It names no reference.');
    const { query, faults } = lookUp(lookup, this.rows, reference);
    const [orphans = 0, conflicts = 0] = ((await bench.rows(faults))[0] ?? []).map(Number);
    if (conflicts > 0)
      journal.warn(
        `${lookup.link} has several values for ${counted(conflicts, 'key')} in ${lookup.key}. ${key} took the first of each.`,
      );
    const isProvidedFor = lookup.dropsOrphans || lookup.fields.every(({ otherwise }) => otherwise !== undefined);
    const rule: Rule = {
      ...{ id: `${lookup.on}_in_${lookup.link}`, kind: 'relationship', columns: [], at: dataset.at },
      severity: isProvidedFor ? 'informational' : 'degrading',
      demand: { is: 'relationship', to: [] },
    };
    const reason =
      orphans > 0 ? `${lookup.link} has no ${lookup.key} for the ${lookup.on} of ${counted(orphans, 'row')}.` : null;
    const verdict = { status: orphans > 0 ? 'failed' : 'passed', violations: orphans, reason } as const;
    journal.noteRules([toRuleResult(contract, dataset, { ...verdict, rule })], { adds: true });
    await this.become(query);
  }
}
