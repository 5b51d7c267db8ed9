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
  const { eventId, message, user } = partsOf(payload);
  return eventId && message ? [{ eventId, message, user: userKeyOf(user) }] : [];
}

/** Feedback that names no error, as an event of its own. The same words make the same issue. */
export function feedbackEvents(payload: Loose): Loose[] {
  const { eventId, message, user, url } = partsOf(payload);
  if (eventId || !message) return [];
  const { event_id, timestamp, platform, release, dist, environment, transaction, tags, breadcrumbs } =
    payload;
  const { feedback: _, ...contexts } = object(payload.contexts) ?? {};
  return [
    {
      ...{
        event_id,
        timestamp,
        platform,
        release,
        dist,
        environment,
        transaction,
        tags,
        breadcrumbs,
        contexts,
        user,
      },
      request: payload.request ?? { url },
      level: 'info',
      exception: { values: [{ type: 'Feedback', value: message }] },
      fingerprint: ['feedback', '{{ error.value }}'],
    },
  ];
}

function partsOf(payload: Loose) {
  const modern = object(object(payload.contexts)?.feedback);
  return {
    eventId: hexId(modern ? modern.associated_event_id : payload.event_id, 32),
    message: text(modern ? modern.message : payload.comments),
    user: { email: modern?.contact_email ?? payload.email, ...object(payload.user) },
    url: modern?.url,
  };
}
