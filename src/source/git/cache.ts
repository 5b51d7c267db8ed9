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

const answers = new LRUCache<string, { value: Promise<unknown> }>({ maxSize: MAX_BYTES });

/** What git answered to a question before, or else `ask`, which is called at once. */
export function remember<T>(question: unknown[], ask: () => Promise<Answer<T>>): Promise<T> {
  const key = JSON.stringify(question);
  const known = answers.get(key);
  if (known) return known.value as Promise<T>;

  const answer = ask();
  const value = answer.then((settled) => settled.value);
  const keep = ({ bytes = 0, ttl }: Omit<Answer<T>, 'value'>) =>
    answers.set(key, { value }, { size: ENTRY_BYTES + key.length + bytes, ttl });
  keep({});
  answer.then(keep, () => keep({ ttl: RETRY_AFTER }));
  return value;
}
