// Receivers of alerts, as the Standard Webhooks specification treats them.

import { SECOND } from '../time.ts';
import { type Destination, singly, type Verdict } from './destination.ts';
import { type Headers, type HttpAnswer, retryAt, send } from './http.ts';

const TIMEOUT = 15 * SECOND;

export function postJson(url: string, body: string, headers: Headers = {}): Promise<HttpAnswer> {
  return send(url, {
    headers: { 'content-type': 'application/json', 'user-agent': 'essence-relay', ...headers },
    body,
    timeout: TIMEOUT,
  });
}

/** A message keeps its id across retries, and gets a new time. */
export async function postSigned(
  url: string,
  secret: string,
  id: string,
  message: object,
): Promise<HttpAnswer> {
  const { Webhook } = await import('standardwebhooks');
  const [body, now] = [JSON.stringify(message), new Date()];
  return postJson(url, body, {
    'webhook-id': id,
    'webhook-timestamp': String(Math.floor(now.getTime() / SECOND)),
    'webhook-signature': new Webhook(secret).sign(id, now, body),
  });
}

export function judgeReceiver(name: string, { status, headers }: HttpAnswer): Verdict {
  const why = `${name} answered ${status}`;
  if (status < 300) return { is: 'delivered' };
  if (status === 410) return { is: 'gone', why };
  const until = retryAt(headers);
  if (until) return { is: 'limited', why, until };
  return { is: [429, 502, 503, 504].includes(status) ? 'failed' : 'declined', why };
}

export function webhookDestination(url: string, secret: string, publicUrl: string): Destination {
  let silentUntil = 0;
  return {
    order: 'untried',
    most: 1,
    backoff: 3600,
    silentUntil: () => silentUntil,
    deliver: singly(async ({ event_id, body, route }) => {
      const message = {
        ...JSON.parse(Buffer.from(body).toString()),
        url: route ? publicUrl + route : undefined,
      };
      const answer = await postSigned(url, secret, event_id ?? '', message);
      const verdict = judgeReceiver('The webhook', answer);
      // With these two, the receiver speaks of itself and not of this message.
      if (verdict.is === 'limited' && [429, 503].includes(answer.status)) silentUntil = verdict.until;
      return verdict;
    }),
  };
}
