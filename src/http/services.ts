import type {
  FastifyBaseLogger,
  FastifyInstance,
  RawReplyDefaultExpression,
  RawRequestDefaultExpression,
  RawServerDefault,
} from 'fastify';
import type { ZodTypeProvider } from 'fastify-type-provider-zod';
import type { Context } from '../context.ts';
import type { Accept } from '../ingest/accept.ts';
import type { Metrics } from '../metrics.ts';
import type { Directory } from '../projects/directory.ts';
import type { LastUse } from '../projects/last-use.ts';
import type { Grant } from '../projects/tokens.ts';
import type { WorkerHandle } from '../worker/start.ts';
import type { Bodies } from './bodies.ts';

/** What routes work with. */
export interface Services extends Context {
  directory: Directory;
  lastUse: LastUse;
  accept: Accept;
  bodies: Bodies;
  worker: WorkerHandle;
  metrics: Metrics;
  /** What a token may do, or nothing for one that is unknown or revoked. */
  authenticate(token: string): Promise<Grant | undefined>;
  isStarting(): boolean;
  /** The address in links. With port 0 it is known only once the server listens. */
  publicUrl(): string;
  /** The address in DSNs. */
  ingestUrl(): string;
}

export type App = FastifyInstance<
  RawServerDefault,
  RawRequestDefaultExpression,
  RawReplyDefaultExpression,
  FastifyBaseLogger,
  ZodTypeProvider
>;

/** A group of routes. Each is registered in a scope of its own, so its hooks and parsers stay its own. */
export type Routes = (app: App, services: Services) => void | Promise<void>;
