// Where each lane of the outbox leads, and what relays share about a receiver of alerts.
import type { Project } from '../projects/projects.ts';
import type { Timings } from '../settings.ts';
import type { Db } from '../store/store.ts';
import { receiversOf } from './alerts.ts';
import { chatDestination } from './chat.ts';
import { type Destination, refused, singly } from './destination.ts';
import { inLane, type Lane, type UpstreamLane } from './outbox.ts';
import { webhookDestination } from './webhook.ts';

/** A lane's destination. A new `address` means a new one. */
interface Plan {
  address: string;
  open(): Promise<Destination>;
}

export interface ReceiverState {
  gone: boolean;
  quietUntil: number;
  /** Whether its oldest alert came during a quiet time, and so goes with the others. */
  gathered: boolean;
  gap: number;
}

/** While a burst goes on, the time between its summaries doubles, up to this many times the first. */
const LONGEST_GAP = 16;

export function planOf(
  { kind, lane }: Lane,
  project: Project,
  gone: boolean,
  publicUrl: string,
  timings: Timings,
): Plan {
  const { upstream, discardRateLimited, webhookSecret, slug } = project;
  if (kind === 'envelope' && upstream) {
    return {
      address: JSON.stringify([upstream, discardRateLimited]),
      open: async () =>
        (await import('./sentry-destination.ts')).sentryDestination(
          upstream,
          lane as UpstreamLane,
          discardRateLimited,
          timings,
        ),
    };
  }

  const receiver = kind === 'webhook' && !gone && receiversOf(project).find((one) => one.lane === lane);
  if (receiver) {
    return {
      address: receiver.url,
      open: async () =>
        receiver.kind === 'webhook'
          ? webhookDestination(receiver.url, webhookSecret, publicUrl)
          : chatDestination(receiver.kind, receiver.url, slug, publicUrl),
    };
  }

  const why = gone
    ? 'A receiver of alerts answered 410, and is sent no more'
    : 'The project no longer has this destination';
  return {
    address: '',
    open: async () => ({ order: 'newest', most: 64, backoff: 1, deliver: singly(async () => refused(why)) }),
  };
}

export async function readReceiverState(db: Db, lane: Lane): Promise<ReceiverState | undefined> {
  if (lane.kind !== 'webhook') return undefined;
  const row = await db
    .selectFrom('alert_lanes')
    .selectAll()
    .select(
      db
        .selectFrom('outbox')
        .select('received_at')
        .where(inLane(lane))
        .orderBy('urgent')
        .orderBy('id')
        .limit(1)
        .as('oldest'),
    )
    .where((row) => row.and({ project_id: lane.project_id, lane: lane.lane }))
    .executeTakeFirst();
  return (
    row && {
      gone: row.gone === 1,
      quietUntil: row.quiet_until,
      gathered: (row.oldest ?? 0) < row.quiet_until,
      gap: row.gap,
    }
  );
}

export function markGone(trx: Db, lane: Lane): Promise<void> {
  return setReceiverState(trx, lane, { gone: 1 });
}

/** After an alert or a summary has gone. */
export function startQuietTime(
  trx: Db,
  lane: Lane,
  before: ReceiverState | undefined,
  { burst }: Timings,
): Promise<void> {
  const gap = before?.gathered ? Math.min(2 * before.gap, LONGEST_GAP * burst) : burst;
  return setReceiverState(trx, lane, { gap, quiet_until: Date.now() + gap });
}

async function setReceiverState(
  trx: Db,
  { project_id, lane }: Lane,
  fields: { gone?: 1; gap?: number; quiet_until?: number },
): Promise<void> {
  await trx
    .insertInto('alert_lanes')
    .values({ project_id, lane, ...fields })
    .onConflict((row) => row.columns(['project_id', 'lane']).doUpdateSet(fields))
    .execute();
}
