import { createHmac, randomUUID } from 'node:crypto';
import { toQueued } from '../store/queued.ts';
import type { Db } from '../store/store.ts';
import type { Announcement } from '../store/tables.ts';
import { iso, SECOND } from '../time.ts';
import type { Destination } from './destination.ts';

/** `essence` is the stored JSON, which is always redacted. */
export async function queueWebhook(
  trx: Db,
  projectId: number,
  type: Announcement,
  essence: string,
): Promise<void> {
  const body = Buffer.from(`{"type":"${type}","timestamp":"${iso(Date.now())}","data":${essence}}`);
  const message = toQueued(projectId, body, 'identity', `msg_${randomUUID()}`, {});
  await trx
    .insertInto('outbox')
    .values({ ...message, kind: 'webhook', urgent: 1 })
    .execute();
}

/** Signs as the Standard Webhooks specification says. A message keeps its id across retries, and gets a new time. */
export function webhookDestination(url: string, secret: string): Destination {
  const key = Buffer.from(secret.replace(/^whsec_/, ''), 'base64');
  return {
    async deliver({ event_id: id, body }) {
      const { post } = await import('./http.ts');
      const timestamp = String(Math.floor(Date.now() / SECOND));
      const signature = createHmac('sha256', key).update(`${id}.${timestamp}.`).update(body).digest('base64');
      const headers = {
        'content-type': 'application/json',
        'user-agent': 'essence-relay',
        'webhook-id': id ?? undefined,
        'webhook-timestamp': timestamp,
        'webhook-signature': `v1,${signature}`,
      };
      const { status } = await post(url, headers, body);
      if (status < 300) return { is: 'delivered' };
      return { is: status === 410 ? 'refused' : 'failed', why: `The webhook answered ${status}` };
    },
  };
}
