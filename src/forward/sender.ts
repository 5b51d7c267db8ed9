import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Context } from '../context.ts';
import { backoff, holdLease } from '../jobs/lease.ts';
import { POLL } from '../jobs/runner.ts';
import { listProjects, type Project } from '../projects/projects.ts';
import { MiB } from '../settings.ts';
import { type CounterName, count } from '../store/counters.ts';
import type { Db } from '../store/store.ts';
import { SECOND } from '../time.ts';
import type { Destination, Verdict } from './destination.ts';
import { markGone, planOf, type ReceiverState, readReceiverState, startQuietTime } from './lanes.ts';
import { type Lane, leaseRound, type Message } from './outbox.ts';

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

/** A lane's longest wait, as a multiple of the first. It is short, so that the lane notices a recovery soon. */
const LANE_BACKOFF = 10;
/** Messages a second for those that have waited, so that a backlog does not knock over a Sentry that has just come back. */
const BACKLOG_PACE = 200;
const BACKLOG_AGE = 10 * SECOND;
/** While all lanes together hold this much, they take no large message. */
const BYTES_IN_FLIGHT = 48 * MiB;

const sizeOf = (messages: Message[]): number => messages.reduce((sum, { size }) => sum + size, 0);

/** Gives a function that sends what a lane has due, and then says how many milliseconds to leave the lane alone. */
export function createSender(context: Context): (lane: Lane, publicUrl: string) => Promise<number> {
  const { store, log } = context;
  const { timings } = store;
  const routes = new Map<string, Route>();

  const leasing = pLimit(1);
  let inFlight = 0;

  /** A new address starts afresh, which is how a corrected DSN ends the wait. */
  async function routeOf(lane: Lane, project: Project, gone: boolean, publicUrl: string): Promise<Route> {
    const key = `${lane.kind} ${lane.project_id} ${lane.lane}`;
    const { address, open } = planOf(lane, project, gone, publicUrl, timings);
    const known = routes.get(key);
    if (known?.address === address) return known;

    const destination = await open();
    const route = {
      address,
      destination,
      window: Math.min(4, destination.most),
      failures: 0,
      pausedUntil: 0,
    };
    routes.set(key, route);
    return route;
  }

  async function drain(lane: Lane, publicUrl: string): Promise<number> {
    for (let rest = POLL; ; rest = 0) {
      const projects = await listProjects(store.db);
      const project = projects.find(({ id }) => id === lane.project_id);
      const receiver = await readReceiverState(store.db, lane);
      const route = project && (await routeOf(lane, project, receiver?.gone ?? false, publicUrl));
      if (!route) return POLL;
      const { destination } = route;
      if (
        Math.max(route.pausedUntil, destination.silentUntil?.() ?? 0, receiver?.quietUntil ?? 0) > Date.now()
      )
        return POLL;

      const most = destination.summarizes ? (receiver?.gathered ? destination.most : 1) : route.window;
      const messages = await leasing(async () => {
        const leased = await leaseRound(store, lane, destination.order, most, inFlight < BYTES_IN_FLIGHT);
        inFlight += sizeOf(leased);
        return leased;
      });
      if (messages.length === 0) return rest;
      const backlog = messages.filter(({ received_at }) => received_at < Date.now() - BACKLOG_AGE).length;
      const paced =
        backlog > 0 && lane.kind === 'envelope' ? sleep((backlog * SECOND) / BACKLOG_PACE) : setImmediate();

      const verdicts = await holdLease(store, 'outbox', messages, () =>
        destination.deliver(messages, projects),
      ).finally(() => {
        inFlight -= sizeOf(messages);
      });
      await store.write([lane.project_id], async (trx) => {
        await record(trx, lane, messages, verdicts, (attempts) =>
          backoff(timings.retry, attempts, destination.backoff),
        );
        await updateReceiver(trx, lane, destination, receiver, verdicts);
      });
      adapt(route, lane, verdicts, project.slug);
      await paced;
    }
  }

  async function updateReceiver(
    trx: Db,
    lane: Lane,
    { summarizes }: Destination,
    before: ReceiverState | undefined,
    [verdict]: Verdict[],
  ): Promise<void> {
    if (verdict?.is === 'gone') await markGone(trx, lane);
    if (verdict?.is === 'delivered' && summarizes) await startQuietTime(trx, lane, before, timings);
  }

  function adapt(route: Route, { kind }: Lane, verdicts: Verdict[], project: string): void {
    const down = verdicts.some(({ is }) => is === 'failed' || is === 'rejected');
    const someArrived = verdicts.some(({ is }) => is === 'delivered');
    route.window = down ? 1 : Math.min(route.window * 2, route.destination.most);
    route.failures = down && !someArrived ? route.failures + 1 : 0;
    if (route.failures > 0)
      route.pausedUntil = Date.now() + backoff(timings.retry, route.failures, LANE_BACKOFF);

    const trouble = verdicts.find((verdict) => verdict.is !== 'delivered')?.why;
    if (trouble === route.trouble) return;
    route.trouble = trouble;
    if (trouble) log.warn({ project, kind }, `${trouble}.`);
    else log.info({ project, kind }, 'Delivery works again.');
  }

  return drain;
}

async function record(
  trx: Db,
  { project_id, kind }: Lane,
  messages: Message[],
  verdicts: Verdict[],
  waitAfter: (attempts: number) => number,
): Promise<void> {
  const ended: number[] = [];
  const totals = new Map<CounterName, number>();
  /** A summary's messages share their verdict, and so one statement. */
  const waiting = new Map<Verdict & { why: string }, Message[]>();
  for (const [index, message] of messages.entries()) {
    const verdict = verdicts[index] as Verdict;
    if (verdict.is === 'delivered' || verdict.is === 'dropped' || verdict.is === 'gone') {
      const reason = verdict.is === 'dropped' ? verdict.reason : 'refused_upstream';
      const name: CounterName = verdict.is === 'delivered' ? `delivered:${kind}` : `dropped:${reason}`;
      totals.set(name, (totals.get(name) ?? 0) + 1);
      ended.push(message.id);
    } else if (!waiting.get(verdict)?.push(message)) waiting.set(verdict, [message]);
  }

  for (const [verdict, alike] of waiting) {
    const [{ lease, attempts }] = alike as [Message];
    const retryAt = Date.now() + (verdict.is === 'rejected' ? 0 : waitAfter(attempts));
    await trx
      .updateTable('outbox')
      .set({
        lease: null,
        error: verdict.why,
        due_at: verdict.is === 'limited' ? verdict.until : retryAt,
        sent: verdict.is === 'limited' && verdict.sent ? JSON.stringify(verdict.sent) : undefined,
      })
      .where(
        'id',
        'in',
        alike.map(({ id }) => id),
      )
      .where('lease', '=', lease)
      .execute();
  }
  if (ended.length > 0) await trx.deleteFrom('outbox').where('id', 'in', ended).execute();
  await count(trx, project_id, totals);
}
