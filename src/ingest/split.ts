// Checks an envelope's framing and sizes, and makes of it what the inbox keeps. No payload is parsed here.
import { promisify } from 'node:util';
import zlib from 'node:zlib';
import {
  type Encoding,
  type Item,
  inflate,
  type JsonObject,
  parseEnvelope,
  parseEventId,
  serializeEnvelope,
  skimJson,
  streamEnvelope,
  tooLarge,
} from '../../envelope/index.ts';
import type { Queued } from '../store/queued.ts';
import { ITEM_TYPES, newEventId } from './items.ts';
import { MAX_BODY_BYTES, MAX_ENVELOPE_BYTES, PIECE_BYTES, PIECE_ITEMS } from './limits.ts';

/** An envelope as it was sent. */
export interface Sent {
  body: Buffer;
  encoding: Encoding;
  /** Throws where the envelope's header is a reason to refuse it. */
  checkHeaders(headers: JsonObject): void;
}

type Piece = Pick<Queued, 'body' | 'encoding' | 'event_id'>;

export interface Split {
  /** The id to answer with. */
  eventId: string | null;
  /** Whether it has an error in it. */
  urgent: boolean;
  checkIn: boolean;
  /** None for an envelope without items. */
  pieces: Piece[];
}

const ERRORS = ['event', 'raw_security'];
const HAVE_AN_ID = [...ERRORS, 'transaction', 'feedback'];
/** A sender may have compressed far better than we have time to. */
const MAX_PIECES_BYTES = 2 * MAX_BODY_BYTES;

const gzip = promisify(zlib.gzip);
const keepBytes = (type: string): number | null => ITEM_TYPES.get(type)?.maxBytes ?? null;
const isError = ({ headers }: Item): boolean => ERRORS.includes(headers.type);

const isCheckIn = ({ headers }: Item): boolean => headers.type === 'check_in';

/** A small envelope stays as it was sent. `bytes` is the decompressed body, where that is at hand. */
export async function splitEnvelope(sent: Sent, bytes: Buffer | null): Promise<Split> {
  const { body, encoding, checkHeaders } = sent;
  const whole = bytes && bytes.length <= PIECE_BYTES ? parseEnvelope(bytes) : null;
  if (!whole || whole.items.length > PIECE_ITEMS) return splitLarge(sent);

  const { headers, items } = whole;
  checkHeaders(headers);
  const eventId = items.reduce(idAfter, parseEventId(headers.event_id));
  const pieces = items.length > 0 ? [{ body, encoding, event_id: eventId }] : [];
  return {
    eventId,
    urgent: items.some(isError),
    checkIn: items.some(isCheckIn),
    pieces,
  };
}

/** Items that are only counted lose their payloads, so that the worker never unpacks an attachment. */
async function splitLarge({ body, encoding, checkHeaders }: Sent): Promise<Split> {
  const { headers, items } = await streamEnvelope(inflate(body, encoding, MAX_ENVELOPE_BYTES), keepBytes);
  checkHeaders(headers);
  const split: Split = { eventId: parseEventId(headers.event_id), urgent: false, checkIn: false, pieces: [] };
  let gathered: Item[] = [];
  let [gatheredBytes, packedBytes] = [0, 0];

  async function closePiece(): Promise<void> {
    const packed = await gzip(serializeEnvelope({ headers, items: gathered }), { level: 1 });
    packedBytes += packed.length;
    if (packedBytes > MAX_PIECES_BYTES) throw tooLarge('the envelope, packed again,', MAX_PIECES_BYTES);
    // The id that the sender is answered with goes to the first error.
    const hasFirstError = !split.urgent && gathered.some(isError);
    split.pieces.push({ body: packed, encoding: 'gzip', event_id: hasFirstError ? split.eventId : null });
    split.urgent ||= hasFirstError;
    [gathered, gatheredBytes] = [[], 0];
  }

  for await (const item of items) {
    const bytes = item.payload.length + JSON.stringify(item.headers).length;
    if (gathered.length === PIECE_ITEMS || (gathered.length > 0 && gatheredBytes + bytes > PIECE_BYTES))
      await closePiece();
    split.eventId = idAfter(split.eventId, item);
    split.checkIn ||= isCheckIn(item);
    gathered.push(item);
    gatheredBytes += bytes;
  }
  if (gathered.length > 0) await closePiece();
  return split;
}

/** The header's id beats that of the first payload which can have one. */
function idAfter(known: string | null, { headers, payload }: Item): string | null {
  if (known || !HAVE_AN_ID.includes(headers.type)) return known;
  return parseEventId(skimJson(payload, 'event_id')?.field) ?? newEventId();
}
