import type { Project } from '../projects/projects.ts';
import type { Message, Order } from './outbox.ts';

/** What became of one try at delivering a message. */
export type Verdict =
  | { is: 'delivered' }
  /** It is given up, and counted under this reason. */
  | { is: 'dropped'; why: string; reason: 'refused_upstream' | 'rate_limited_upstream' | 'stale_check_in' }
  /** The receiver asks for nothing more, ever. */
  | { is: 'gone'; why: string }
  /** The receiver is up and did not take this message, so the message alone backs off. */
  | { is: 'declined'; why: string }
  /** The destination is in trouble, so the whole lane backs off too. */
  | { is: 'failed'; why: string }
  /** The destination does not know us, so the lane waits for a corrected address and the message is not to blame. */
  | { is: 'rejected'; why: string }
  /** It waits for a rate limit to end. `sent` has the positions of the items that need not. */
  | { is: 'limited'; why: string; until: number; sent?: number[] };

/** Delivers one lane's messages to one address. It lives as long as that address does. */
export interface Destination {
  order: Order;
  /** The most messages in one round. */
  most: number;
  /** The longest wait of a message that keeps failing, as a multiple of the first. */
  backoff: number;
  /** Whether a round goes as one summary. Messages then gather for a while after each. */
  summarizes?: true;
  /** Gives a verdict for each message. */
  deliver(messages: Message[], projects: Project[]): Promise<Verdict[]>;
  /** Until when the destination has asked for nothing at all. */
  silentUntil?(): number;
}

export const refused = (why: string): Verdict => ({ is: 'dropped', why, reason: 'refused_upstream' });

/** For a destination that takes each message in a request of its own. */
export function singly(
  deliver: (message: Message, projects: Project[]) => Promise<Verdict>,
): Destination['deliver'] {
  return (messages, projects) =>
    Promise.all(messages.map((message) => deliver(message, projects).catch(unreachable)));
}

/** Only the code, since an error's message may hold the address and an address may hold a secret. */
export function causeOf(error: unknown): string {
  return error instanceof Error
    ? String('code' in error && typeof error.code === 'string' ? error.code : error.name)
    : 'unknown';
}

export function unreachable(error: unknown): Verdict {
  return { is: 'failed', why: `The destination could not be reached (${causeOf(error)})` };
}
