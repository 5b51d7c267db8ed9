import { hexId, type Loose, object, text } from './loose.ts';
import { userKeyOf } from './user.ts';

/** What a user wrote about an error. Their name and address are not kept. */
export interface Feedback {
  eventId: string;
  message: string;
  /** Who wrote it. Scrubbing replaces it with a hash. */
  user: string | null;
}

/** From a `feedback` item, or the older `user_report`. Nothing where it names no error. */
export function readFeedback(payload: Loose): Feedback[] {
  const modern = object(object(payload.contexts)?.feedback);
  const eventId = hexId(modern ? modern.associated_event_id : payload.event_id, 32);
  const message = text(modern ? modern.message : payload.comments);
  const user = userKeyOf({ email: modern?.contact_email ?? payload.email, ...object(payload.user) });
  return eventId && message ? [{ eventId, message, user }] : [];
}
