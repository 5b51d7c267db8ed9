import type { Project } from '../projects/projects.ts';
import type { Message } from './outbox.ts';

/** What became of one try at delivering a message. */
export type Verdict =
  | { is: 'delivered' }
  /** The destination will never take it. */
  | { is: 'refused'; why: string }
  /** The destination is in trouble, so the whole lane backs off. */
  | { is: 'failed'; why: string }
  /** The destination does not know us, so the lane waits for a corrected address and the message is not to blame. */
  | { is: 'rejected'; why: string }
  /** It waits for a rate limit to end. `rest` is what is left of it, where a part has gone. */
  | { is: 'limited'; why: string; until: number; rest?: Buffer };

/** Delivers one lane's messages to one address. It lives as long as that address does. */
export interface Destination {
  deliver(message: Message, projects: Project[]): Promise<Verdict>;
  /** Until when the destination has asked for nothing at all. */
  silentUntil?(): number;
}
