import { decompress, type Encoding, type Envelope, parseEnvelope } from '../../envelope/index.ts';
import type { Row } from './schema.ts';

/** Who sent a request. */
export interface Client {
  address?: string;
  /** It came through a proxy or a tunnel. */
  proxied?: true;
  /** A mark for each upstream that other relays have sent it to. */
  via?: string[];
  userAgent?: string;
  origin?: string;
}

/** An envelope as the inbox and the outbox keep it: the bytes that were sent, still compressed. */
export type Queued = Pick<
  Row<'inbox'>,
  'project_id' | 'received_at' | 'event_id' | 'encoding' | 'size' | 'client' | 'due_at' | 'body'
>;

export function toQueued(
  projectId: number,
  body: Uint8Array,
  encoding: Encoding,
  eventId: string | null,
  client: Client,
): Queued {
  const now = Date.now();
  return {
    project_id: projectId,
    received_at: now,
    due_at: now,
    event_id: eventId,
    encoding,
    size: body.length,
    client: JSON.stringify(client),
    body,
  };
}

/** Its size was checked when it was accepted. */
export async function openQueued({
  body,
  encoding,
  client,
}: Queued): Promise<{ envelope: Envelope; client: Client }> {
  const bytes = await decompress(Buffer.from(body.buffer, body.byteOffset, body.length), encoding, 2 ** 28);
  return { envelope: parseEnvelope(bytes), client: JSON.parse(client) as Client };
}
