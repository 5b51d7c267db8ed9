// A set of strings as sorted lines of UTF-8. It is searched as it lies, so it takes no time to load and no more memory
// than its bytes. It holds the strings themselves, since a sender could find a collision in a table of short hashes.

export type Table = Uint8Array;

const NEWLINE = 10;

/** `lines` must hold no line break. */
export function tableOf(lines: Iterable<string>): Table {
  const sorted = [...lines].sort();
  const distinct = sorted.filter((line, index) => line !== sorted[index - 1]);
  const text = distinct.length === 0 ? '' : `${distinct.join('\n')}\n`;
  // Strings sort as their bytes do, unless one has a surrogate pair. Then they are sorted with a character for each byte.
  if (!/[\ud800-\udfff]/.test(text)) return Buffer.from(text);
  return Buffer.from(
    tableOf(distinct.map((line) => Buffer.from(line).toString('latin1'))).toString(),
    'latin1',
  );
}

export function mergeTables(a: Table, b: Table): Table {
  const merged = Buffer.allocUnsafeSlow(a.length + b.length);
  let inA = 0;
  let inB = 0;
  let length = 0;
  while (inA < a.length && inB < b.length) {
    // What two lines share is copied while they are compared, and then the rest of the one that comes first.
    let same = 0;
    for (let byte = a[inA]; byte === b[inB + same] && byte !== NEWLINE; byte = a[inA + ++same])
      merged[length++] = byte as number;
    const order = rank(a[inA + same]) - rank(b[inB + same]);
    const first = order <= 0 ? a : b;
    let at = (order <= 0 ? inA : inB) + same;
    do merged[length++] = first[at] as number;
    while (first[at++] !== NEWLINE);
    if (order === 0) inB += same + 1;
    if (order <= 0) inA = at;
    else inB = at;
  }
  const rest = inA < a.length ? a.subarray(inA) : b.subarray(inB);
  merged.set(rest, length);
  return merged.subarray(0, length + rest.length);
}

/** What follows `prefix` in the first `most` lines that start with it. */
export function endingsOf(table: Table, prefix: string, most: number): string[] {
  const key = Buffer.from(prefix);
  const bytes = Buffer.from(table.buffer, table.byteOffset, table.length);
  const endings: string[] = [];
  for (let at = firstNotBefore(table, key); at < table.length && endings.length < most; ) {
    if (compareStart(table, at, key) !== 0) break;
    const end = table.indexOf(NEWLINE, at);
    endings.push(bytes.toString('utf8', at + key.length, end));
    at = end + 1;
  }
  return endings;
}

export function hasLine(table: Table, line: string): boolean {
  return endingsOf(table, line, 1)[0] === '';
}

function firstNotBefore(table: Table, key: Uint8Array): number {
  let [low, high] = [0, table.length];
  while (low < high) {
    let start = (low + high) >>> 1;
    while (start > low && table[start - 1] !== NEWLINE) start--;
    if (compareStart(table, start, key) < 0) low = table.indexOf(NEWLINE, start) + 1;
    else high = start;
  }
  return low;
}

/** Zero when the line at `start` begins with `key`. */
function compareStart(table: Table, start: number, key: Uint8Array): number {
  for (let at = 0; at < key.length; at++) {
    const order = rank(table[start + at]) - (key[at] as number);
    if (order !== 0) return order;
  }
  return 0;
}

/** A line's end sorts before any byte. */
function rank(byte: number | undefined): number {
  return byte === NEWLINE ? -1 : (byte as number);
}
