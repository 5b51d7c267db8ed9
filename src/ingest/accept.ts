import {
  type Encoding,
  type Envelope,
  EnvelopeError,
  parseEventId,
  readJsonObject,
  tooLarge,
} from '../../envelope/index.ts';
import type { Context } from '../context.ts';
import type { UpstreamAnswer } from '../forward/upstream.ts';
import { throttled } from '../log.ts';
import type { Directory } from '../projects/directory.ts';
import type { Project } from '../projects/projects.ts';
import { type Client, type Queued, toQueued } from '../store/queued.ts';
import type { Admission, Refusal } from './admission.ts';
import { createIntake } from './intake.ts';
import { ITEM_TYPES, newEventId } from './items.ts';

/** An envelope, and the bytes that it is kept as. */
interface Incoming {
  envelope: Envelope;
  body: Buffer;
  encoding: Encoding;
  client: Client;
}

export type Outcome =
  | { kind: 'stored'; eventId: string | null }
  | { kind: 'passed'; answer: UpstreamAnswer }
  | { kind: 'limited'; refusal: Refusal }
  | { kind: 'unavailable' };

export type Accept = (project: Project, incoming: Incoming) => Promise<Outcome>;

const ERRORS = ['event', 'raw_security'];
const HAVE_AN_ID = [...ERRORS, 'transaction', 'feedback'];

/** Gives the function that accepts an envelope. SDKs do not retry, so it says `stored` only once the bytes are durable. */
export function createAccept(
  { store, log }: Context,
  directory: Directory,
  admission: Admission,
  onCommit: () => void,
): Accept {
  const submit = createIntake(store, onCommit);
  const warn = throttled(log);

  /** What we cannot store still goes to the team's Sentry. */
  async function failOpen(
    project: Project,
    queued: Queued,
    { envelope, client }: Incoming,
  ): Promise<Outcome | null> {
    if (!project.upstream) return null;
    const { postEnvelope } = await import('../forward/upstream.ts');
    try {
      return {
        kind: 'passed',
        answer: await postEnvelope(project.upstream, envelope, queued, client, directory.all()),
      };
    } catch (error) {
      warn(
        { err: error, project: project.slug },
        'An envelope could be neither stored nor passed to the upstream.',
      );
      return null;
    }
  }

  return async (project, incoming) => {
    const { envelope, body, encoding, client } = incoming;
    checkSizes(envelope);
    if (envelope.items.length === 0)
      return { kind: 'stored', eventId: parseEventId(envelope.headers.event_id) };

    const eventId = eventIdOf(envelope);
    const queued = toQueued(project.id, body, encoding, eventId, client);
    const refusal = admission.admit(project.id, body.length);
    if (refusal) {
      warn(
        { project: project.slug, reason: refusal.reason },
        'A project is over its limit. See --rate-limit and --max-inbox.',
      );
      return (await failOpen(project, queued, incoming)) ?? { kind: 'limited', refusal };
    }

    try {
      const urgent = envelope.items.some(({ headers }) => ERRORS.includes(headers.type));
      await submit({ envelope: queued, forward: project.upstream && { urgent } });
      return { kind: 'stored', eventId };
    } catch (error) {
      warn({ err: error }, 'Envelopes cannot be stored. Check the database and its disk.');
      return (await failOpen(project, queued, incoming)) ?? { kind: 'unavailable' };
    }
  };
}

export function unknownKey(): EnvelopeError {
  return new EnvelopeError(
    403,
    'event submission rejected with_reason: ProjectId',
    'no project has this public key; copy the DSN from the relay\'s set-up page, or its "project list" command',
  );
}

function checkSizes({ items }: Envelope): void {
  for (const { headers, payload } of items) {
    const limit = ITEM_TYPES.get(headers.type)?.maxBytes;
    if (limit && payload.length > limit) throw tooLarge(`an item of type ${headers.type}`, limit);
  }
}

/** The header's id beats the payload's. The payload is parsed only when there is no other way to know. */
function eventIdOf({ headers, items }: Envelope): string | null {
  const stated = parseEventId(headers.event_id);
  const item = items.find(({ headers }) => HAVE_AN_ID.includes(headers.type));
  if (stated || !item) return stated;
  return parseEventId(readJsonObject(item.payload)?.event_id) ?? newEventId();
}
