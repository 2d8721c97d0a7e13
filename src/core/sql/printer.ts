import type { Dialect } from './dialect.js';
import type { Sql } from './sql.js';

/** The text of a statement or expression in one dialect. */
export function printSql(root: Sql, dialect: Dialect): string {
  const parameters = new Map<Sql, string>();

  function print(sql: Sql): string {
    switch (sql.node) {
      case 'fragment':
        return sql.parts.reduce(
          (done, part, index) => done + print(part) + sql.strings[index + 1],
          sql.strings[0] ?? '',
        );
      case 'name':
        return dialect.quoteName(sql.name);
      case 'text':
        return dialect.quoteText(sql.value);
      case 'call': {
        const spell: (...parts: string[]) => string = dialect.functions[sql.name];
        return spell(...sql.parts.map(print));
      }
      case 'cast':
        return dialect.cast(print(sql.parts[0]), sql.type, sql.lenient);
      case 'search':
        return dialect.search(print(sql.parts[0]), sql.pattern);
      case 'lambda':
        return dialect.lambda(print(sql.parts[0]), print(sql.parts[1]));
      case 'parameter': {
        const parameter = parameters.get(sql) ?? `_fluid_p${parameters.size}`;
        parameters.set(sql, parameter);
        return parameter;
      }
    }
  }

  return print(root);
}
