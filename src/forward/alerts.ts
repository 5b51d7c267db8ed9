// Who is told of an issue, and the test that is sent to them.
import { randomUUID } from 'node:crypto';
import type { Alert } from '../../api/projects.ts';
import type { Project } from '../projects/projects.ts';
import { laneOf } from '../projects/receivers.ts';
import { toQueued } from '../store/queued.ts';
import type { Announcement } from '../store/schema.ts';
import type { Db, Store } from '../store/store.ts';
import { iso } from '../time.ts';
import { type Notice, postCard } from './chat.ts';
import { unreachable, type Verdict } from './destination.ts';
import { judgeReceiver, postSigned } from './webhook.ts';

/** One of a project's `alerts`, or its `webhookUrl`. */
export interface Receiver extends Alert {
  lane: string;
}

/** An issue's news, in the form for programs and in the form for people. */
export interface News {
  issueId: number;
  /** The JSON essence. */
  essence: string;
  notice: Omit<Notice, 'news'>;
}

/** The lane of `webhookUrl`. */
const UNFILTERED = '';

export function receiversOf({ webhookUrl, webhookLabelled, alerts }: Project): Receiver[] {
  return [
    ...(webhookUrl
      ? [{ kind: 'webhook' as const, url: webhookUrl, labelled: webhookLabelled, lane: UNFILTERED }]
      : []),
    ...alerts.map((alert) => ({ ...alert, lane: laneOf(alert) })),
  ];
}

/** Those who asked for such news, each once. */
export function audienceOf(
  project: Project,
  news: Announcement,
  environments: string[],
  noise: boolean,
): Receiver[] {
  const seenIn = new Set(environments.map((name) => name.toLowerCase()));
  const wants = ({ lane, on = [], environments: wanted = [] }: Receiver): boolean =>
    (lane === UNFILTERED || !noise) &&
    (on.length === 0 || on.some((kind) => news.endsWith(kind))) &&
    (wanted.length === 0 || wanted.some((name) => seenIn.has(name.toLowerCase())));
  return distinct(receiversOf(project).filter(wants));
}

export async function queueNews(
  trx: Db,
  projectId: number,
  audience: Receiver[],
  type: Announcement,
  news: News,
): Promise<void> {
  const { issueId, essence, notice } = news;
  for (const { kind, lane } of audience) {
    const body =
      kind === 'webhook'
        ? `{"type":"${type}","timestamp":"${iso(Date.now())}","data":${essence}}`
        : JSON.stringify({ ...notice, news: type } satisfies Notice);
    const message = toQueued(projectId, Buffer.from(body), 'identity', `msg_${randomUUID()}`, {});
    await trx
      .insertInto('outbox')
      .values({ ...message, kind: 'webhook', lane, urgent: 1, route: `/issues/${issueId}` })
      .execute();
  }
}

/** Sends each receiver a test at once. One that takes it is sent alerts again, even after a 410. */
export async function testReceivers(
  store: Store,
  project: Project,
  publicUrl: string,
): Promise<(Receiver & { verdict: Verdict })[]> {
  const url = `${publicUrl}/issues?project=${project.slug}`;
  async function test({ kind, url: address }: Receiver): Promise<Verdict> {
    if (kind !== 'webhook') {
      const lines = [`Alerts about ${project.slug} will arrive here.`];
      return postCard(kind, address, {
        title: 'A test from essence-relay',
        lines,
        link: { label: 'Open the list', url },
      });
    }
    const message = { type: 'test', timestamp: iso(Date.now()), data: { projectSlug: project.slug }, url };
    return judgeReceiver(
      'The webhook',
      await postSigned(address, project.webhookSecret, `msg_${randomUUID()}`, message),
    );
  }

  const results = await Promise.all(
    distinct(receiversOf(project)).map(async (receiver) => ({
      ...receiver,
      verdict: await test(receiver).catch(unreachable),
    })),
  );
  for (const { lane } of results.filter(({ verdict }) => verdict.is === 'delivered'))
    await store.db
      .updateTable('alert_lanes')
      .set({ gone: 0 })
      .where((row) => row.and({ project_id: project.id, lane }))
      .execute();
  return results;
}

function distinct(receivers: Receiver[]): Receiver[] {
  return [...new Map(receivers.map((receiver) => [receiver.lane, receiver])).values()];
}
