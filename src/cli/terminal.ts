import { createInterface } from 'node:readline/promises';
import { stripVTControlCharacters } from 'node:util';

/** Text that cannot steer a terminal, whoever wrote it. */
export function plain(text: string): string {
  return stripVTControlCharacters(text).replace(/(?![\n\t])[\p{Cc}\p{Cf}]/gu, '');
}

export function print(text: string): void {
  console.log(plain(text));
}

export async function confirm(question: string): Promise<boolean> {
  const terminal = createInterface(process.stdin, process.stderr);
  const answer = await terminal.question(`${question} [y/N] `).catch(() => '');
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}

/** JSON escapes most control characters itself, and here the rest too. */
export function printJson(value: unknown): void {
  const escaped = (character: string): string =>
    `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  console.log(
    JSON.stringify(value, null, 2).replace(/[\u007f-\u009f\u200e\u200f\u202a-\u202e\u2066-\u2069]/g, escaped),
  );
}

type Cell = string | number | null | undefined;

/** Aligned columns, with numbers to the right. On a terminal, a row is cut to fit its line. */
export function printTable<T>(rows: T[], columns: Record<string, (row: T) => Cell>): void {
  const cells = rows.map((row) => Object.values(columns).map((cell) => cell(row)));
  const lines = [Object.keys(columns), ...cells].map((line) =>
    line.map((cell) => plain(String(cell ?? '-')).replace(/\s+/g, ' ')),
  );
  const widths = Object.keys(columns).map((_, index) =>
    Math.max(...lines.map((line) => line[index]?.length ?? 0)),
  );
  const room = process.stdout.columns || Infinity;

  for (const line of lines) {
    const padded = line.map((cell, index) =>
      typeof cells[0]?.[index] === 'number'
        ? cell.padStart(widths[index] ?? 0)
        : cell.padEnd(widths[index] ?? 0),
    );
    const text = padded.join('  ').trimEnd();
    console.log(text.length > room ? `${text.slice(0, room - 1).toWellFormed()}…` : text);
  }
}
