import type { FastifyReply } from 'fastify';
import { faultOf } from '../../http/errors.ts';
import { sendPage } from '../parts/layout.tsx';
import { readSession } from '../session.ts';
import { href, type Visit } from '../visit.ts';

const TITLES: Record<number, string> = {
  400: 'That address or form does not fit',
  403: 'Not allowed',
  404: 'Nothing here',
  503: 'Try again shortly',
};

/** The API's messages end by telling a program what to pass, and name fields as its JSON does. */
const REWORDINGS: [api: RegExp, page: string][] = [
  [/^This cursor .*/, 'This page of the list is out of date.'],
  [/^(No such \w+)\. Pass .*/, '$1. It may be mistyped or deleted, or in a project that you cannot read.'],
  [/ Pass .*/, ''],
  [/^slug /, 'The name '],
  [/another slug/, 'another name'],
  [/\bupstreamDsn /, 'The Sentry DSN '],
  [/(?<=^|; )repo /, 'The repository '],
  [/\brepoToken needs a repo/, 'A token needs a repository'],
  [/\brepoToken /, "The repository's token "],
  [/\bwebhookUrl /, 'The webhook '],
  [/\balerts\.\d+\.url /, "An alert's address "],
  [/\bsentry\.token /, "Sentry's auth token "],
  [/\bsentry\.url /, "Sentry's address "],
  [/\bscrub\.\w+\.\d+ /, 'Each field name '],
  [/^name is required/, 'Type a name'],
  [/^chosen must be/, 'Tick'],
  [/^scopes must name at least one scope/, 'Tick at least one thing that the token may do'],
];

export function describeFault({ services }: Visit, error: unknown): { status: number; message: string } {
  const { status, message } = faultOf(error, services);
  return { status, message: REWORDINGS.reduce((text, [api, page]) => text.replace(api, page), message) };
}

export async function showFault(visit: Visit, error: unknown): Promise<FastifyReply> {
  const { status, message } = describeFault(visit, error);
  const title = TITLES[status] ?? 'Something went wrong';
  // For the navigation. The fault may be that the database is down, and the page must still show.
  const grant = visit.request.grant ?? (await readSession(visit).catch(() => undefined));
  if (grant) visit.request.grant = grant;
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
