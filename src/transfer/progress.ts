import { SECOND } from '../time.ts';
import type { OnRow } from './format.ts';

const ERASE_LINE = '\r\x1b[K';

/** Runs a copy with a line for each table on standard error, kept up to date in a long one. Gives the rows copied. */
export async function withProgress(copy: (onRow: OnRow) => Promise<void>): Promise<number> {
  const { stderr } = process;
  const every = stderr.isTTY ? SECOND / 10 : 5 * SECOND;
  let table = '';
  let rows = 0;
  let total = 0;
  let shownAt = Date.now();

  function show(final: boolean): void {
    if (rows === 0) return;
    const text = `${table.padEnd(20)}${rows.toLocaleString('en').padStart(12)}`;
    stderr.write(
      stderr.isTTY ? `${ERASE_LINE}${text}${final ? '\n' : ''}` : `${text}${final ? '' : ' so far'}\n`,
    );
    shownAt = Date.now();
  }

  await copy((name) => {
    if (name !== table) {
      show(true);
      table = name;
      rows = 0;
    }
    rows++;
    total++;
    if (Date.now() - shownAt >= every) show(false);
  }).finally(() => show(true));
  return total;
}
