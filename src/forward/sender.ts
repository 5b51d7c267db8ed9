import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import { formatDsn } from '../../envelope/index.ts';
import type { Context } from '../context.ts';
import { listProjects, type Project } from '../projects/projects.ts';
import { count } from '../store/counters.ts';
import { holdLease } from '../store/lease.ts';
import type { Db } from '../store/store.ts';
import { SECOND } from '../time.ts';
import type { Destination, Verdict } from './destination.ts';
import { dueLanes, type Lane, leaseRound, type Message } from './outbox.ts';
import { webhookDestination } from './webhook.ts';

export interface Sender {
  /** Sets each lane that has something due to work, and waits for none of them. */
  dispatch(): Promise<void>;
  /** Waits up to `timeout` milliseconds for the lanes that are at work. */
  stop(timeout: number): Promise<void>;
}

/** A lane's destination, and how it has been doing. */
interface Route {
  address: string;
  destination: Destination;
  /** How many messages go at once. It doubles while all is well, and falls to one at any trouble. */
  window: number;
  failures: number;
  pausedUntil: number;
  trouble?: string;
}

const MAX_WINDOW = { envelope: 64, webhook: 1 };
/** The longest waits, as multiples of the first. A lane's is short, so that it notices a recovery soon. */
const MESSAGE_BACKOFF = 60;
const LANE_BACKOFF = 10;
/** Messages a second for those that have waited, so that a backlog does not knock over a Sentry that has just come back. */
const BACKLOG_PACE = 200;
const BACKLOG_AGE = 10 * SECOND;

export function createSender(context: Context): Sender {
  const { store, log } = context;
  const routes = new Map<string, Route>();
  const atWork = new Map<string, Promise<void>>();

  /** A new address starts afresh, which is how a corrected DSN ends the wait. */
  async function routeOf(key: string, { kind }: Lane, project: Project): Promise<Route> {
    const address =
      (kind === 'webhook' ? project.webhookUrl : project.upstream && formatDsn(project.upstream)) ?? '';
    const known = routes.get(key);
    if (known?.address === address) return known;

    let destination: Destination = {
      deliver: async () => ({ is: 'refused', why: 'The project no longer has this destination' }),
    };
    if (kind === 'webhook' && address) destination = webhookDestination(address, project.webhookSecret);
    if (kind === 'envelope' && project.upstream)
      destination = (await import('./sentry-destination.ts')).sentryDestination(project.upstream);
    const route = {
      address,
      destination,
      window: Math.min(4, MAX_WINDOW[kind]),
      failures: 0,
      pausedUntil: 0,
    };
    routes.set(key, route);
    return route;
  }

  async function drain(key: string, lane: Lane): Promise<void> {
    for (;;) {
      const projects = await listProjects(store.db);
      const project = projects.find(({ id }) => id === lane.project_id);
      const route = project && (await routeOf(key, lane, project));
      if (!route || Math.max(route.pausedUntil, route.destination.silentUntil?.() ?? 0) > Date.now()) return;

      const messages = await leaseRound(store, lane, route.window);
      if (messages.length === 0) return;
      const backlog = messages.filter(({ received_at }) => received_at < Date.now() - BACKLOG_AGE).length;
      const paced = backlog > 0 ? sleep((backlog * SECOND) / BACKLOG_PACE) : setImmediate();

      const verdicts = await holdLease(store, 'outbox', messages, () =>
        Promise.all(
          messages.map((message) => route.destination.deliver(message, projects).catch(unreachable)),
        ),
      );
      await store.write([lane.project_id], (trx) =>
        record(trx, lane, messages, verdicts, store.timings.retry),
      );
      adapt(route, lane, verdicts, project.slug);
      await paced;
    }
  }

  function adapt(route: Route, { kind }: Lane, verdicts: Verdict[], project: string): void {
    const down = verdicts.some(({ is }) => is === 'failed' || is === 'rejected');
    const someArrived = verdicts.some(({ is }) => is === 'delivered');
    route.window = down ? 1 : Math.min(route.window * 2, MAX_WINDOW[kind]);
    route.failures = down && !someArrived ? route.failures + 1 : 0;
    if (route.failures > 0)
      route.pausedUntil = Date.now() + backoff(store.timings.retry, route.failures, LANE_BACKOFF);

    const trouble = verdicts.find((verdict) => verdict.is !== 'delivered')?.why;
    if (trouble === route.trouble) return;
    route.trouble = trouble;
    if (trouble) log.warn({ project, kind }, `${trouble}.`);
    else log.info({ project, kind }, 'Delivery works again.');
  }

  return {
    async dispatch() {
      for (const lane of await dueLanes(store.db)) {
        const key = `${lane.kind} ${lane.project_id}`;
        if (atWork.has(key)) continue;
        const work = drain(key, lane)
          .catch((error: unknown) =>
            log.warn({ err: error }, 'Forwarding was interrupted. It will be tried again.'),
          )
          .finally(() => atWork.delete(key));
        atWork.set(key, work);
      }
    },
    async stop(timeout) {
      await Promise.race([Promise.all(atWork.values()), sleep(timeout)]);
    },
  };
}

async function record(
  trx: Db,
  { project_id, kind }: Lane,
  messages: Message[],
  verdicts: Verdict[],
  retry: number,
): Promise<void> {
  const ended: number[] = [];
  for (const [index, { id, lease, attempts }] of messages.entries()) {
    const verdict = verdicts[index];
    if (!verdict || verdict.is === 'delivered' || verdict.is === 'refused') {
      ended.push(id);
      continue;
    }
    const retryAt = Date.now() + (verdict.is === 'failed' ? backoff(retry, attempts, MESSAGE_BACKOFF) : 0);
    const rest = verdict.is === 'limited' &&
      verdict.rest && { body: verdict.rest, size: verdict.rest.length, encoding: 'identity' as const };
    await trx
      .updateTable('outbox')
      .set({
        ...rest,
        lease: null,
        error: verdict.why,
        due_at: verdict.is === 'limited' ? verdict.until : retryAt,
      })
      .where('id', '=', id)
      .where('lease', '=', lease)
      .execute();
  }
  if (ended.length === 0) return;

  await trx.deleteFrom('outbox').where('id', 'in', ended).execute();
  const refused = verdicts.filter(({ is }) => is === 'refused').length;
  await count(trx, project_id, [
    [`delivered:${kind}`, ended.length - refused],
    ['dropped:refused_upstream', refused],
  ]);
}

/** Only the code, since an error's message may hold the address and an address may hold a secret. */
function unreachable(error: unknown): Verdict {
  const code = error instanceof Error ? ('code' in error ? error.code : error.name) : 'unknown';
  return { is: 'failed', why: `The destination could not be reached (${code})` };
}

/** Doubles from `first` up to `most` times that, less a random part of up to half, so that relays do not retry in step. */
function backoff(first: number, failures: number, most: number): number {
  return Math.round(first * Math.min(most, 2 ** (failures - 1)) * (1 - Math.random() / 2));
}
