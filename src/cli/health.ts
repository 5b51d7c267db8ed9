import type { Answer } from '../../api/index.ts';

export function showChecks({ checks }: Answer<'read_health'>): string {
  const width = Math.max(...checks.map(({ name }) => name.length));
  const lines = checks.flatMap(({ name, ok, message, remedy }) => [
    `  ${ok ? 'ok  ' : 'FAIL'}  ${name.padEnd(width)}  ${message}`,
    ...(remedy ? [`${' '.repeat(width + 10)}${remedy}`] : []),
  ]);
  return lines.join('\n');
}
