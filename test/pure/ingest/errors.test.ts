import { describe, expect, it } from 'vitest';
import { readJsonObject } from '../../../envelope/index.ts';
import { normalizeEvent } from '../../../src/event/normalize.ts';
import { scrubEvent } from '../../../src/event/scrub/event.ts';
import { createScrubber } from '../../../src/event/scrub/scrubber.ts';
import { readError } from '../../../src/ingest/errors.ts';
import { toOccurrence } from '../../../src/issues/recording/occurrence.ts';
import { unpackEvent } from '../../../src/issues/stored/events.ts';
import { symbolicate } from '../../../src/symbolicate/index.ts';
import { recordedEvents } from '../../support/captures.ts';
import { errorEvent } from '../../support/events.ts';
import { NOW } from '../../support/facts.ts';
import { samplesDir } from '../../support/optional.ts';
import { samples } from '../../support/samples.ts';

const rules = { fields: [], exempt: [], keepEmails: false, keepIps: false };
const uploads = { projectId: 1, scrub: createScrubber(rules) };
const arrival = { receivedAt: NOW, drift: 0, earliest: 0, clientAddress: null };
const sending = { project: { id: 1, salt: 'salt', scrub: rules }, arrival, uploads, notes: [] };

/** With another message and other locals, as each event of one bug has. */
function withOwnValues(payload, round) {
  const vary = (key, value) =>
    key === 'vars' && value
      ? { ...value, round, password: round }
      : value?.stacktrace && value.value
        ? { ...value, value: `${value.value} #${round}` }
        : value;
  return JSON.parse(JSON.stringify(payload), vary);
}

/** Each payload is read three times, the last from the cache, and compared with what one pass over all of it gives. */
async function expectAsIfReadWhole(payloads) {
  for (const payload of payloads) {
    for (const round of ['1', '2', '3']) {
      const id = round.repeat(32);
      const sent = { ...withOwnValues(payload, round), transaction: `round ${round}`, user: { id: round } };
      const event = normalizeEvent(id, structuredClone(sent), arrival);

      scrubEvent(event, uploads.scrub, 'salt');
      await symbolicate(event, uploads);
      const whole = toOccurrence(event, NOW);
      const expected = unpackEvent(whole.packed);

      const { packed, keys, awaited } = await readError(structuredClone(sent), {
        ...sending,
        idOf: () => id,
      });
      const stored = unpackEvent(packed);
      expect({ ...stored, notes: stored.notes.sort() }).toEqual({
        ...expected,
        notes: expected.notes.sort(),
      });
      expect({ keys, awaited }).toEqual({ keys: whole.keys, awaited: whole.awaited });
    }
  }
}

describe('an event whose failure was seen before is stored and grouped as if it were the first', () => {
  it('for recorded SDK traffic', async () => expectAsIfReadWhole(await recordedEvents()));

  it('when its fingerprint names what differs', () =>
    expectAsIfReadWhole([{ ...errorEvent(), fingerprint: ['{{ transaction }}'] }]));

  it.skipIf(!samplesDir)('for public events of many platforms', () =>
    expectAsIfReadWhole(samples.flatMap(({ body }) => readJsonObject(body) ?? [])),
  );
});
