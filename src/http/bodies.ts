// The bodies of ingest requests, read under one budget of memory that no project can take from the others.
import type { IncomingMessage } from 'node:http';
import { EnvelopeError, tooLarge } from '../../envelope/index.ts';
import { MAX_BODY_BYTES } from '../ingest/limits.ts';
import { MiB, type Timings } from '../settings.ts';

export interface Bodies {
  /** At least the first `length` bytes, or all that there are, of a request whose project is not known yet. */
  peek(request: IncomingMessage, length: number): Promise<Buffer>;
  /** Reads the whole body, which counts against the project until `use` has ended. */
  read<T>(request: IncomingMessage, projectId: number, use: (body: Buffer) => Promise<T>): Promise<T>;
}

/** Nearly every envelope is smaller, and never waits. */
const SMALL_BYTES = MiB / 4;
/** While a project holds more, only its oldest body is read past that size. The others wait, and so do their senders. */
const PROJECT_BYTES = 16 * MiB;
/** Past this, the project that holds most is refused. */
const TOTAL_BYTES = 128 * MiB;
/** A body may wait this many times as long as its sender may be silent. */
const WAIT_FACTOR = 3;
const NO_PROJECT = 0;

interface Body {
  bytes: number;
  /** These two are set while it is arriving. */
  refuse?(error: EnvelopeError): void;
  resume?(): void;
}

/** What one project holds, oldest first. */
interface Account {
  bytes: number;
  bodies: Set<Body>;
}

const busy = (): EnvelopeError =>
  new EnvelopeError(429, 'too many requests', 'too many large bodies are arriving at once; send it again');

export function createBodies({ stall }: Timings): Bodies {
  const accounts = new Map<number, Account>();
  const peeked = new WeakMap<IncomingMessage, Buffer>();
  let total = 0;

  function mayGrow(account: Account, body: Body): boolean {
    return body.bytes <= SMALL_BYTES || account.bytes <= PROJECT_BYTES || oldestLarge(account) === body;
  }

  function oldestLarge({ bodies }: Account): Body | undefined {
    for (const body of bodies) if (body.bytes > SMALL_BYTES) return body;
    return undefined;
  }

  function charge(account: Account, body: Body, bytes: number): void {
    body.bytes += bytes;
    account.bytes += bytes;
    total += bytes;
  }

  function release(account: Account, body: Body): void {
    const wasLarge = body.bytes > SMALL_BYTES;
    charge(account, body, -body.bytes);
    account.bodies.delete(body);
    if (wasLarge) for (const other of account.bodies) if (mayGrow(account, other)) other.resume?.();
  }

  /** The oldest body goes, since one that is sent in good faith arrives soon. */
  function makeRoom(): void {
    const fullest = [...accounts.values()].reduce((a, b) => (a.bytes >= b.bytes ? a : b));
    for (const body of fullest.bodies) if (total > TOTAL_BYTES) body.refuse?.(busy());
  }

  /** Resolves when the request has ended, or `enough` bytes are in. */
  function collect(request: IncomingMessage, account: Account, body: Body, enough: number): Promise<Buffer> {
    return new Promise((resolve, reject) => {
      const chunks: Buffer[] = [];
      const tooSlow = (): void =>
        refuse(new EnvelopeError(408, 'request timed out', `no part of the body came for ${stall} ms`));
      const cutOff = (): void =>
        refuse(new EnvelopeError(400, 'failed to read request body', 'the sender hung up'));
      let timer = setTimeout(tooSlow, stall);

      function stop(): void {
        clearTimeout(timer);
        request.pause().off('data', add).off('end', finish).off('close', cutOff);
        body.refuse = body.resume = undefined;
      }
      function refuse(error: EnvelopeError): void {
        stop();
        release(account, body);
        reject(error);
      }
      function finish(): void {
        stop();
        resolve(chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks));
      }
      function wait(): void {
        request.pause();
        clearTimeout(timer);
        timer = setTimeout(() => refuse(busy()), WAIT_FACTOR * stall);
        body.resume = () => {
          clearTimeout(timer);
          timer = setTimeout(tooSlow, stall);
          body.resume = undefined;
          request.resume();
        };
      }
      function add(chunk: Buffer): void {
        chunks.push(chunk);
        charge(account, body, chunk.length);
        timer.refresh();
        if (body.bytes > MAX_BODY_BYTES) refuse(tooLarge('the body', MAX_BODY_BYTES));
        else if (body.bytes >= enough) finish();
        else if (!mayGrow(account, body)) wait();
        if (total > TOTAL_BYTES) makeRoom();
      }

      body.refuse = refuse;
      const head = peeked.get(request);
      request.on('data', add).on('end', finish).on('close', cutOff).resume();
      if (head) add(head);
      if (request.readableEnded) finish();
      else if (request.destroyed) cutOff();
    });
  }

  async function hold<T>(
    request: IncomingMessage,
    projectId: number,
    enough: number,
    use: (body: Buffer) => Promise<T>,
  ): Promise<T> {
    const account = accounts.get(projectId) ?? { bytes: 0, bodies: new Set() };
    const body: Body = { bytes: 0 };
    accounts.set(projectId, account);
    account.bodies.add(body);
    try {
      return await use(await collect(request, account, body, enough));
    } finally {
      release(account, body);
    }
  }

  return {
    peek: (request, length) =>
      hold(request, NO_PROJECT, length, async (head) => {
        peeked.set(request, head);
        return head;
      }),
    async read(request, projectId, use) {
      if (Number(request.headers['content-length']) > MAX_BODY_BYTES)
        throw tooLarge('the body', MAX_BODY_BYTES);
      return hold(request, projectId, Infinity, use);
    },
  };
}
