// Apart from the dialect, so that what only quotes need not load the translation of patterns.

export function quoteText(value: string): string {
  const quoted = `'${value.replaceAll("'", "''")}'`;
  // A statement travels as a C string, which a NUL would end.
  return value.includes('\0') ? `(${quoted.replaceAll('\0', "' || chr(0) || '")})` : quoted;
}

export const quoteName = (name: string): string => `"${name.replaceAll('"', '""').replaceAll('\0', '\ufffd')}"`;
