import { LRUCache } from 'lru-cache';
import { MINUTE } from '../../time.ts';

const MAX_BYTES = 96 * 1024 * 1024;
const ENTRY_BYTES = 512;
/** A git that fails or hangs is not asked again at every rebuild. */
export const RETRY_AFTER = MINUTE;

interface Answer<T> {
  value: T;
  /** Roughly what it holds in memory, where that is more than a few strings. */
  bytes?: number;
  /** For an answer that can change. */
  ttl?: number;
}

const answers = new LRUCache<string, { value: Promise<unknown>; folder: string; lasts: boolean }>({
  maxSize: MAX_BYTES,
});

/** What git answered to a question before, or else `ask`, which is called at once. */
export function remember<T>(
  question: [kind: string, folder: string, ...unknown[]],
  ask: () => Promise<Answer<T>>,
): Promise<T> {
  const key = JSON.stringify(question);
  const known = answers.get(key);
  if (known) return known.value as Promise<T>;

  const answer = ask();
  const value = answer.then((settled) => settled.value);
  const entry = { value, folder: question[1], lasts: false };
  const size = ENTRY_BYTES + key.length;
  function keep({ bytes = 0, ttl }: Omit<Answer<T>, 'value'>): void {
    // One that was forgotten meanwhile may be out of date.
    if (answers.peek(key) === entry)
      answers.set(key, { ...entry, lasts: ttl === undefined }, { size: size + bytes, ttl });
  }
  answers.set(key, entry, { size });
  answer.then(keep, () => keep({ ttl: RETRY_AFTER }));
  return value;
}

/** Drops the answers about a folder that a fetch can change. */
export function forget(folder: string): void {
  for (const [key, entry] of [...answers.entries()])
    if (entry.folder === folder && !entry.lasts) answers.delete(key);
}
