// What the worker does to events, with no server or database.
import { buildEssence } from '../../essence/index.ts';
import { refineEvent } from '../../src/event/refine/index.ts';
import { scrubEvent } from '../../src/event/scrub/event.ts';
import { createScrubber } from '../../src/event/scrub/scrubber.ts';
import { groupingKeys } from '../../src/issues/grouping/index.ts';
import { factsOf, NOW, normalize } from './facts.ts';

const scrub = createScrubber({ fields: [], exempt: [], keepEmails: false, keepIps: false });

/** The event as it would be stored, and its grouping keys. */
export function receive(payload) {
  const unrefined = normalize(structuredClone(payload));

  scrubEvent(unrefined, scrub, 'salt');
  const event = refineEvent(unrefined);
  return { event, keys: groupingKeys(event) };
}

export function essencesOf(payload) {
  const { json, text } = buildEssence(factsOf(payload, { event: receive(payload).event }), NOW);
  return { json: JSON.parse(json.text), text: text.text };
}
