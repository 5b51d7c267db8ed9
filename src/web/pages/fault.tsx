import type { FastifyReply } from 'fastify';
import { faultOf } from '../../http/errors.ts';
import { sendPage } from '../parts/layout.tsx';
import { href, type Visit } from '../visit.ts';

const TITLES: Record<number, string> = {
  400: 'That request does not fit',
  403: 'Not allowed',
  404: 'Nothing here',
  503: 'Try again shortly',
};

export function showFault(visit: Visit, error: unknown): FastifyReply {
  const { status, message } = faultOf(error, visit.services);
  const title = TITLES[status] ?? 'Something went wrong';
  visit.reply.code(status);
  return sendPage(
    visit,
    { title },
    <div class="solo fault">
      <p class="eyebrow">Error {status}</p>
      <h1>{title}</h1>
      <p>{message}</p>
      <a class="button" href={href(visit.services, '/')}>
        Back to the issues
      </a>
    </div>,
  );
}
