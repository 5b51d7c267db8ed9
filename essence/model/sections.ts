// An event's named values, in sections. Hydration and the web page both print these.

import type { Data, EventFacts, Json } from './facts.ts';

export interface FieldSection {
  name: 'event' | 'request' | 'extra' | 'tags' | 'user' | 'headers' | 'contexts';
  fields: Data;
  /** It describes the sender's machine more than the bug, so it comes last or folded. */
  background?: true;
}

export function fieldSections(event: EventFacts): FieldSection[] {
  const { level, handled, platform, logger, transaction, release, environment } = event;
  const { headers = {}, ...request } = event.request ?? {};
  return [
    {
      name: 'event',
      fields: stated({ level, handled, platform, logger, transaction, release, environment }),
    },
    { name: 'request', fields: stated(request) },
    { name: 'extra', fields: event.extra },
    { name: 'tags', fields: event.tags },
    { name: 'user', fields: event.user },
    { name: 'headers', fields: headers, background: true },
    { name: 'contexts', fields: event.contexts, background: true },
  ];
}

/** Whether a tag of this key says what a user is called. No bug is fixed by knowing that, so only the web page shows it. */
export function namesUser(key: string): boolean {
  return /^user[._-]?(?:(?:user|full|first|last|display)[_-]?)?name$/i.test(key);
}

/** In the model's own fields a null only means absent. In a sender's data it may be the bug, and stays. */
export function stated(record: Record<string, Json | undefined>): Data {
  return Object.fromEntries(
    Object.entries(record).filter(([, value]) => value !== undefined && value !== null),
  ) as Data;
}
