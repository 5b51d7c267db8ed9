import { hash } from 'node:crypto';
import type { Data } from '../../../essence/index.ts';
import type { ErrorEvent, EventFrame } from '../model.ts';
import { isQuerySecret } from './names.ts';
import { FILTERED } from './patterns.ts';
import type { Scrubber } from './scrubber.ts';

/** Takes secrets and personal data out of an event, in place. `salt` goes into the hash that stands for its user. */
export function scrubEvent(event: ErrorEvent, scrub: Scrubber, salt: string): void {
  const text = (value: string | null): string | null => value && scrub.text(value);

  for (const exception of event.exceptions) exception.value = text(exception.value);
  for (const { frames } of [...event.exceptions, ...event.threads]) {
    for (const frame of frames) scrubFrame(frame, scrub);
  }
  for (const crumb of event.breadcrumbs) {
    crumb.message = text(crumb.message);
    crumb.data &&= scrub.data(crumb.data);
  }

  const { request } = event;
  if (request) {
    request.url = text(request.url);
    request.query &&= scrubQuery(request.query as Data, scrub);
    request.headers &&= scrub.data(request.headers);
    request.body &&= scrub.json(request.body);
  }

  event.message = text(event.message);
  event.template = text(event.template);
  event.transaction = text(event.transaction);
  event.fingerprint = event.fingerprint.map(scrub.text);
  event.user = scrub.data(event.user);
  event.tags = scrub.data(event.tags);
  event.contexts = scrub.data(event.contexts);
  event.extra = scrub.data(event.extra);
  event.userKey &&= hash('sha256', salt + event.userKey, 'base64url').slice(0, 16);
}

function scrubQuery(query: Data, scrub: Scrubber): Data {
  const scrubbed = scrub.data(query);
  for (const key in scrubbed) if (isQuerySecret(key, String(scrubbed[key]))) scrubbed[key] = FILTERED;
  return scrubbed;
}

function scrubFrame(frame: EventFrame, scrub: Scrubber): void {
  // An inline script's path is the page's URL, query and all.
  if (frame.path?.includes('?')) frame.path = scrub.text(frame.path);
  frame.locals &&= scrub.data(frame.locals);
  frame.source &&= {
    before: frame.source.before.map(scrub.sourceLine),
    line: scrub.sourceLine(frame.source.line),
    after: frame.source.after.map(scrub.sourceLine),
  };
}
