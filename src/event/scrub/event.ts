import type { Data, Exception, Json, Source } from '../../../essence/model/facts.ts';
import { debugKey } from '../addresses.ts';
import type { ErrorEvent } from '../model.ts';
import { hashUser } from '../user.ts';
import { isQuerySecret } from './names.ts';
import { FILTERED } from './patterns.ts';
import type { Scrubber } from './scrubber.ts';

type Rule = (value: never, scrub: Scrubber) => unknown;

/** How the model's fields are scrubbed, by name. A field that is not listed is scrubbed as text, so a new one is safe. */
const RULES = new Map<string, Rule>(
  (
    [
      // Exempt: the relay's own words, ids that it has checked, and the user's key, which is hashed.
      ['id parentId sid level trace notes link offset userKey', (value: unknown) => value],
      [
        'user tags contexts extra locals data headers attributes body',
        (value: Json, scrub) => scrub.json(value),
      ],
      // One with many digits could pass for a card number.
      ['debugId', (id: string, scrub) => (debugKey(id) ? id : scrub.text(id))],
      ['query', scrubQuery],
      ['source', scrubSource],
      [
        'type file path function traitMethod module package codeFile image logger',
        (name: string, scrub) => scrub.name(name),
      ],
      ['transaction url', (route: string, scrub) => scrub.route(route)],
      ['release dist', (version: string, scrub) => scrub.version(version)],
    ] satisfies [string, Rule][]
  ).flatMap(([fields, rule]) => fields.split(' ').map((field): [string, Rule] => [field, rule])),
);

/** Takes secrets and personal data out of an event, in place. `salt` goes into the hash that stands for its user. */
export function scrubEvent(event: ErrorEvent, scrub: Scrubber, salt: string): void {
  for (const exception of event.exceptions) scrubPrefixed(exception, scrub);
  scrubFields(event, scrub);
  event.userKey &&= hashUser(salt, event.userKey);
}

/** Scrubs an event, span, log line or session in place. */
export function scrubFields<T extends object>(owner: T, scrub: Scrubber): T {
  const fields = owner as Record<string, unknown>;
  for (const key in fields) {
    const value = fields[key];
    if (!value) continue;
    const rule = RULES.get(key);
    if (rule) fields[key] = rule(value as never, scrub);
    else if (typeof value === 'string') fields[key] = scrub.text(value);
    else if (typeof value === 'object') scrubFields(value, scrub);
  }
  return owner;
}

/** A type that was taken from the front of a message may be the name of a secret: `password: hunter2`. */
function scrubPrefixed(exception: Exception, scrub: Scrubber): void {
  if (!exception.typeFromMessage) return;
  const whole = scrub.text(`${exception.type}: ${exception.value}`);
  exception.value = whole.slice(whole.indexOf(': ') + 2);
}

function scrubQuery(query: Data, scrub: Scrubber): Data {
  const scrubbed = scrub.data(query);
  for (const key in scrubbed) if (isQuerySecret(key, String(scrubbed[key]))) scrubbed[key] = FILTERED;
  return scrubbed;
}

function scrubSource({ before, line, after }: Source, { sourceLine }: Scrubber): Source {
  return { before: before.map(sourceLine), line: sourceLine(line), after: after.map(sourceLine) };
}
