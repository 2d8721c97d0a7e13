/** The bytes of a memory limit such as `1GB` or `512 MiB`. */
export function bytesOf(limit: string): number {
  const power = 'MGT'.indexOf(/[MGT]/.exec(limit.toUpperCase())?.[0] ?? 'M') + 2;
  return Number.parseFloat(limit) * (/i/i.test(limit) ? 1024 : 1000) ** power;
}
