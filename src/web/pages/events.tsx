// All of an issue's events: who and what they hit, and each one in a list.
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { shortRelease } from '../../../essence/render/related.ts';
import { Breakdown } from '../issue/breakdown.tsx';
import { Card, Table } from '../parts/card.tsx';
import { Search } from '../parts/filters.tsx';
import { count, Notice, Shown, second, Text, TrustLabel } from '../parts/labels.tsx';
import { sendPage } from '../parts/layout.tsx';
import { Paging } from '../parts/paging.tsx';
import { searchInput } from '../parts/pasted-stack.ts';
import { href, operate, readInput, type Visit } from '../visit.ts';

const input = z.object({
  id: z.string(),
  query: searchInput,
  key: z.string().optional(),
  cursor: z.string().optional(),
});
const PAGE_LENGTH = 50;

export async function showEvents(visit: Visit): Promise<FastifyReply> {
  const { services } = visit;
  const { id: issueId, query, key, cursor } = readInput(visit, input);
  const { shortId, title } = await operate(visit, 'read_issue', { issueId });
  const breakdown = await operate(visit, 'issue_breakdown', { issueId, key }).catch((error) => {
    // A key that the reader's view masks is not the key that is stored.
    if (error.code !== 'not_found') throw error;
    return operate(visit, 'issue_breakdown', { issueId });
  });
  const page = await operate(visit, 'list_events', { issueId, query, cursor, limit: PAGE_LENGTH });
  const path = `/issues/${shortId}`;

  return sendPage(
    visit,
    {
      title: `${shortId} events`,
      section: 'Issues',
      skips: { search: 'the search', pages: 'the other pages' },
    },
    <div class="page wide">
      <header>
        <a href={href(services, path)}>← {shortId}</a>
        <h1>{title}</h1>
        <p>
          {count(breakdown.events)} events in all. Those that are still stored are listed, the newest first.
        </p>
      </header>
      {!query && !cursor && (
        <Card title="Who is hit" aside={<TrustLabel trust="untrusted" />}>
          <Breakdown path={path} breakdown={breakdown} />
        </Card>
      )}
      <form id="search" class="filters" action={href(services, `${path}/events`)} autocomplete="off">
        <Search query={query} placeholder="Search words, user:u157, a URL or an id" />
        <button type="submit" class="button">
          Apply
        </button>
      </form>
      <Notice text={page.notice} />
      <Card title="Events" aside={<TrustLabel trust="untrusted" />}>
        {page.events.length === 0 ? (
          <p class="omitted">No stored event matches.</p>
        ) : (
          <Table
            heads={['Time', 'Message', 'User', 'Browser', 'Release', 'Environment', 'Transaction']}
            rows={page.events.map(
              ({
                eventId,
                at,
                exceptionValue,
                user,
                browser,
                release,
                environment,
                transaction,
                vouched,
              }) => [
                <>
                  {' '}
                  <a href={href(services, `${path}#event`, { event: eventId })}>
                    <time dateTime={at}>{second(Date.parse(at))}</time>
                  </a>
                  {vouched && [' ', <span class="chip trusted">vouched for</span>]}
                </>,
                exceptionValue && <Text {...exceptionValue} />,
                ...[user, browser, release && shortRelease(release), environment, transaction].map(
                  (text) => text && <Shown text={text} />,
                ),
              ],
            )}
          />
        )}
      </Card>
      <Paging visit={visit} next={page.nextCursor} />
    </div>,
  );
}
