import { ITEM_TYPES } from './ingest/items.ts';
import { readStats, type Stats } from './stats.ts';
import { DROP_REASONS } from './store/counters.ts';
import type { Db } from './store/store.ts';
import type { Within } from './store/within.ts';

/** This process's answers to SDKs. All else is counted in the database, and is the same on every relay. */
export interface Metrics {
  accepted: number;
  passedThrough: number;
  refused: Map<string, number>;
}

interface Series {
  type: 'Counter' | 'Gauge';
  name: string;
  help: string;
  label?: string;
  value: number | Record<string, number>;
}

const REFUSAL_REASONS = [
  'malformed',
  'no_key',
  'unknown_key',
  'too_slow',
  'too_large',
  'encoding',
  'busy',
  'rate_limited',
  'inbox_full',
  'unavailable',
  'internal',
];

/** Prometheus sees no increase in a series that first appears with its first count, so each starts at 0. */
function fromZero(labels: Iterable<string>, counted: Record<string, number>): Record<string, number> {
  return { ...Object.fromEntries([...labels].map((label) => [label, 0])), ...counted };
}

export function createMetrics(): Metrics {
  return { accepted: 0, passedThrough: 0, refused: new Map() };
}

export function countRefusal({ refused }: Metrics, reason: string): void {
  refused.set(reason, (refused.get(reason) ?? 0) + 1);
}

/** Prometheus text. With the database down it has the process's own series, which is when they matter most. */
export async function renderMetrics(db: Db, metrics: Metrics, within: Within): Promise<string> {
  const { default: prometheus } = await import('prom-client');
  const stats = await readStats(db, within).catch(() => undefined);
  const registry = new prometheus.Registry();

  const up: Series = {
    type: 'Gauge',
    name: 'database_up',
    help: 'Whether the database answered',
    value: stats ? 1 : 0,
  };
  for (const { type, name, help, label, value } of [
    up,
    ...(within === null ? ofProcess(metrics) : []),
    ...(stats ? ofStore(stats) : []),
  ]) {
    const metric = new prometheus[type]({
      name: `essence_${name}`,
      help,
      labelNames: label ? [label] : [],
      registers: [registry],
    });
    if (typeof value === 'number') metric.inc(value);
    else for (const [key, amount] of Object.entries(value)) metric.inc({ [label ?? '']: key }, amount);
  }
  return registry.metrics();
}

function ofProcess({ accepted, passedThrough, refused }: Metrics): Series[] {
  return [
    {
      type: 'Counter',
      name: 'envelopes_accepted_total',
      help: 'Envelopes stored by this relay',
      value: accepted,
    },
    {
      type: 'Counter',
      name: 'envelopes_passed_through_total',
      help: 'Envelopes sent straight upstream, unstored',
      value: passedThrough,
    },
    {
      type: 'Counter',
      name: 'envelopes_refused_total',
      help: 'Requests refused by this relay',
      label: 'reason',
      value: fromZero(REFUSAL_REASONS, Object.fromEntries(refused)),
    },
    {
      type: 'Gauge',
      name: 'resident_memory_bytes',
      help: "This relay's memory",
      value: process.memoryUsage.rss(),
    },
  ];
}

function ofStore(stats: Stats): Series[] {
  const oldest = Math.max(0, ...stats.destinations.map(({ oldestSeconds }) => oldestSeconds));
  const waiting = { envelope: stats.forwardPending, webhook: stats.webhookPending };
  return [
    {
      type: 'Counter',
      name: 'items_total',
      help: 'Items processed',
      label: 'type',
      value: fromZero([...ITEM_TYPES.keys(), 'unknown'], stats.items),
    },
    {
      type: 'Counter',
      name: 'dropped_total',
      help: 'Items and messages dropped after a 200',
      label: 'reason',
      value: fromZero(DROP_REASONS, stats.dropped),
    },
    {
      type: 'Counter',
      name: 'forwarded_total',
      help: 'Messages delivered',
      label: 'kind',
      value: fromZero(Object.keys(waiting), stats.delivered),
    },
    {
      type: 'Counter',
      name: 'quarantines_total',
      help: 'Issues pinned to an event with quarantined text',
      value: stats.quarantined,
    },
    {
      type: 'Gauge',
      name: 'pending',
      help: 'Envelopes and jobs still to be worked on',
      value: stats.pending,
    },
    { type: 'Gauge', name: 'backlog_bytes', help: 'Bytes in the inbox', value: stats.inbox.bytes },
    {
      type: 'Gauge',
      name: 'backlog_age_seconds',
      help: 'Age of the oldest envelope in the inbox',
      value: stats.inbox.oldestSeconds,
    },
    {
      type: 'Gauge',
      name: 'parked',
      help: 'Envelopes and jobs that kept failing',
      value: stats.failed,
    },
    { type: 'Gauge', name: 'forward_pending', help: 'Messages in the outbox', label: 'kind', value: waiting },
    {
      type: 'Gauge',
      name: 'forward_age_seconds',
      help: 'Age of the oldest message in the outbox',
      value: oldest,
    },
  ];
}
