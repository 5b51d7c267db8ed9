import { decompress, decompressSmall, EnvelopeError } from '../../envelope/index.ts';
import type { Context } from '../context.ts';
import { refuseLoop } from '../forward/loops.ts';
import type { Forward } from '../forward/outbox.ts';
import { outlineOf } from '../forward/rewrite.ts';
import { type PassedRequest, passRequest, postEnvelope, type UpstreamAnswer } from '../forward/upstream.ts';
import { throttled } from '../log.ts';
import type { Directory } from '../projects/directory.ts';
import { isLocalRelay, markExposed } from '../projects/first-try.ts';
import type { Project } from '../projects/projects.ts';
import { type Client, type Queued, toQueued } from '../store/queued.ts';
import type { Admission, Refusal } from './admission.ts';
import { createIntake, sizeOf } from './intake.ts';
import { MAX_WRAPPED_BYTES, PIECE_BYTES } from './limits.ts';
import { type Sent, type Split, splitEnvelope } from './split.ts';
import { createTurns } from './turns.ts';

interface Incoming extends Sent {
  client: Client;
  /** For a body that is no envelope: makes one of it, once it is decompressed to at most `maxBytes`. */
  toEnvelope?(bytes: Buffer): Promise<Buffer>;
  maxBytes?: number;
  /** For a body that the upstream takes only as it was sent, on its own route. */
  forwardAs?: PassedRequest;
}

/** A request that is only forwarded. */
interface Passing {
  body: Buffer;
  client: Client;
  request: PassedRequest;
}

export type Outcome =
  | { kind: 'stored'; eventId: string | null }
  | { kind: 'passed'; answer: UpstreamAnswer }
  | { kind: 'limited'; refusal: Refusal }
  | { kind: 'unavailable' };

export type Accept = (project: Project, incoming: Incoming | Passing) => Promise<Outcome>;

/** Gives the function that accepts an envelope. SDKs do not retry, so it says `stored` only once the bytes are durable. */
export function createAccept(
  { settings, store, log, wake }: Context,
  directory: Directory,
  admission: Admission,
): Accept {
  const submit = createIntake(store, wake);
  const warn = throttled(log);
  const turns = createTurns();
  const isLocal = isLocalRelay(settings);

  /** What we cannot store still goes to the team's Sentry. */
  async function failOpen(project: Project, { envelope, request }: Forward): Promise<Outcome | null> {
    const { upstream } = project;
    if (!upstream) return null;
    try {
      const answer = request
        ? await passRequest(upstream, request, JSON.parse(envelope.client) as Client, envelope.body)
        : await postEnvelope(upstream, envelope, await outlineOf(envelope), directory.all());
      return { kind: 'passed', answer };
    } catch (error) {
      warn(
        { err: error, project: project.slug },
        'An envelope could be neither stored nor passed to the upstream.',
      );
      return null;
    }
  }

  /** Stores the pieces of an envelope, and queues its body for the upstream. */
  async function keep(
    project: Project,
    { body, encoding, client, forwardAs: request }: Incoming,
    split: Split,
  ): Promise<Outcome> {
    const { eventId, urgent, checkIn } = split;
    if (split.pieces.length === 0) return { kind: 'stored', eventId };

    const envelope = toQueued(project.id, body, encoding, eventId, client);
    const pieces = split.pieces.map((piece) => ({ ...envelope, ...piece, size: piece.body.length }));
    return commit(project, pieces, { envelope, request, urgent, checkIn }, client.proxied || !isLocal);
  }

  async function commit(
    project: Project,
    pieces: Queued[],
    forward: Forward,
    fromAfar = false,
  ): Promise<Outcome> {
    const refusal = await admission.admit(project.id, sizeOf(pieces));
    if (refusal) {
      warn(
        { project: project.slug, reason: refusal.reason },
        'A project is over its limit. See --rate-limit and --max-inbox.',
      );
      return (await failOpen(project, forward)) ?? { kind: 'limited', refusal };
    }

    // It may have been deleted while the body was read.
    if (!directory.all().some(({ id }) => id === project.id)) throw unknownKey();
    try {
      if (fromAfar && !project.exposed) {
        await store.write([], (trx) => markExposed(trx, project.id));
        project.exposed = true;
      }
      await submit({ pieces, forward: project.upstream && forward });
      return { kind: 'stored', eventId: forward.envelope.event_id };
    } catch (error) {
      warn({ err: error }, 'Envelopes cannot be stored. Check the database and its disk.');
      return (await failOpen(project, forward)) ?? { kind: 'unavailable' };
    }
  }

  /** `bytes` is the decompressed body, where that is small. */
  async function take(project: Project, sent: Incoming, bytes: Buffer | null): Promise<Outcome> {
    if (!sent.toEnvelope) return keep(project, sent, await splitEnvelope(sent, bytes));
    const body = await sent.toEnvelope(
      bytes ?? (await decompress(sent.body, sent.encoding, sent.maxBytes ?? MAX_WRAPPED_BYTES)),
    );
    const wrapped: Incoming = { ...sent, body, encoding: 'identity' };
    return keep(project, sent.forwardAs ? sent : wrapped, await splitEnvelope(wrapped, body));
  }

  return async (project, incoming) => {
    refuseLoop(incoming.client, project.upstream);
    if ('request' in incoming) {
      const { body, client, request } = incoming;
      const envelope = toQueued(project.id, body, 'identity', null, client);
      return commit(project, [], {
        envelope,
        request,
        urgent: request.type === 'event',
        checkIn: request.type === 'check_in',
      });
    }
    const bytes = decompressSmall(incoming.body, incoming.encoding, PIECE_BYTES);
    // A few bytes can unpack to a great many, so the large ones wait for each other.
    return bytes ? take(project, incoming, bytes) : turns(project.id, () => take(project, incoming, null));
  };
}

export function unknownKey(): EnvelopeError {
  return new EnvelopeError(
    403,
    'event submission rejected with_reason: ProjectId',
    'no project has this public key; copy the DSN from the relay\'s set-up page, or its "project list" command',
  );
}
