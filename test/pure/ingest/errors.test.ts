import { describe, expect, it } from 'vitest';
import { readJsonObject } from '../../../envelope/index.ts';
import { normalizeEvent } from '../../../src/event/normalize.ts';
import { scrubEvent } from '../../../src/event/scrub/event.ts';
import { createScrubber } from '../../../src/event/scrub/scrubber.ts';
import { readErrorJson } from '../../../src/ingest/errors.ts';
import { version1Text } from '../../../src/issues/grouping/index.ts';
import { failureOf } from '../../../src/issues/record/occurrence.ts';
import { unpackEvent } from '../../../src/issues/stored-events.ts';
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

/** Each payload is read three times, the last from the cache, and compared with what one pass over all of it gives. */
async function expectAsIfReadWhole(payloads) {
  for (const payload of payloads) {
    for (const round of ['1', '2', '3']) {
      const id = round.repeat(32);
      const sent = { ...payload, transaction: `round ${round}`, user: { id: round } };
      const event = normalizeEvent(id, structuredClone(sent), arrival);
      const earlier = version1Text(event, uploads.scrub);
      scrubEvent(event, uploads.scrub, 'salt');
      await symbolicate(event, uploads);
      const whole = failureOf(event, earlier);

      const { packed, keys, awaited } = await readErrorJson(Buffer.from(JSON.stringify(sent)), {
        ...sending,
        idOf: () => id,
      });
      const stored = unpackEvent(packed);
      expect({ ...stored, notes: stored.notes.sort() }).toEqual({
        ...whole.event,
        notes: whole.event.notes.sort(),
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
