import type { ComponentChildren } from 'preact';

interface BoxProps {
  readonly label: string;
  readonly kind?: string;
  readonly children: ComponentChildren;
}

/** What is too wide or too tall scrolls in here, by keyboard too. */
export function ScrollBox({ label, kind = '', children }: BoxProps) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex lint/a11y/useSemanticElements: it scrolls, and is no form's part.
    <div class={`scroll ${kind}`} role="group" aria-label={label} tabIndex={0}>
      {children}
    </div>
  );
}

export interface Column<Row> {
  readonly name: string;
  /** `figure` is set flush right, `prose` gets room and wraps, `long` may break anywhere, and others stay in a line. */
  readonly kind?: 'figure' | 'prose' | 'long';
  cell(row: Row): ComponentChildren;
}

interface Props<Row> {
  readonly label: string;
  /** A false one is left out. */
  readonly columns: readonly (Column<Row> | false)[];
  readonly rows: readonly Row[];
  readonly keyOf?: (row: Row) => string | number;
}

export function Table<Row>({ label, columns, rows, keyOf }: Props<Row>) {
  const shown = columns.filter((column) => column !== false);
  return (
    <ScrollBox label={label}>
      <table>
        <thead>
          <tr>
            {shown.map(({ name, kind }, index) => (
              <th key={index} scope="col" class={kind}>
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={keyOf?.(row) ?? index}>
              {shown.map(({ kind, cell }, at) => (
                <td key={at} class={kind}>
                  {kind === 'long' ? <span>{cell(row)}</span> : cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </ScrollBox>
  );
}
