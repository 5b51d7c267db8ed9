import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { findIssue } from '../../issues/ids.ts';
import { readFacts } from '../../issues/read/issue.ts';
import { Problem } from '../../problem.ts';
import { agentPanel } from '../issue/agent.tsx';
import { heading } from '../issue/heading.tsx';
import { history } from '../issue/history.tsx';
import { SECTIONS } from '../issue/sections.ts';
import { Icon } from '../parts/icons.tsx';
import { TrustLabel } from '../parts/labels.tsx';
import { sendPage, useViewer } from '../parts/layout.tsx';
import { href, readInput, type Visit, viewFor } from '../visit.ts';

const input = z.object({ id: z.string(), event: z.string().optional() });

export const showIssue = (visit: Visit): Promise<FastifyReply> => sendIssue(visit, false);
export const revealIssue = (visit: Visit): Promise<FastifyReply> => sendIssue(visit, true);

async function sendIssue(visit: Visit, reveal: boolean): Promise<FastifyReply> {
  const { services } = visit;
  const view = viewFor(visit, reveal);
  const { id, event } = readInput(visit, input);
  const issue = await findIssue(services.store.db, id, view.within);
  if (!issue)
    throw new Problem('not_found', 'There is no such issue in the projects that your token can read.');
  const pinned = await readFacts(services, view, issue);
  const facts = event === undefined ? pinned : await readFacts(services, view, issue, { eventId: event });
  const path = `/issues/${facts.shortId}`;

  // These are called and not rendered as components, so that the screen's count is complete before the warning.
  const screen = await view.screen(issue.project_id);
  const { title } = await view.headline(issue);
  const top = heading(issue, title, facts, screen);
  const chart = await history(services.store.db, issue, screen);
  const stored = href(services, `${path}/events/${facts.event.id}`);
  const sections = SECTIONS.map((section) => ({
    ...section,
    body: section.show(facts, screen, stored),
  })).filter(({ body }) => body);

  return sendPage(
    visit,
    { title: `${facts.shortId} ${title}`, section: 'Issues' },
    <article class="issue">
      {top}
      {screen.quarantines > 0 && <Quarantine path={path} event={event} revealed={reveal} />}
      <div class="evidence">
        {chart}
        <div class="contents">
          <nav aria-label="Sections">
            {sections.map(({ id, title }) => (
              <a href={`#${id}`}>{title}</a>
            ))}
          </nav>
          <nav class="segments" aria-label="Event">
            <a
              href={href(services, path)}
              aria-current={event === undefined}
              title="The event that the essence is built from"
            >
              Pinned event
            </a>
            <a href={href(services, path, { event: 'latest' })} aria-current={event === 'latest'}>
              Latest
            </a>
          </nav>
        </div>
        {sections.map(({ id, title, trust, body }) => (
          <section class="card" id={id}>
            <header>
              <h2>{title}</h2>
              {trust && <TrustLabel trust={trust} />}
            </header>
            {body}
          </section>
        ))}
      </div>
      {await agentPanel(services, viewFor(visit), issue, pinned)}
    </article>,
  );
}

function Quarantine({ path, event, revealed }: { path: string; event?: string; revealed: boolean }) {
  const { to, may } = useViewer();
  return (
    <div class="notice danger" role="note">
      <Icon name="shield" />
      {revealed ? (
        <>
          <p>
            <b>Quarantined text is showing.</b> Do not run it, and do not paste it to an agent.
          </p>
          <a class="button" href={to(path, { event })}>
            Hide it again
          </a>
        </>
      ) : (
        <>
          <p>
            <b>Some text was quarantined.</b> This report may be forged.
            {!may('admin') && ' An admin can reveal it.'}
          </p>
          {may('admin') && (
            <form method="post" action={to(`${path}/reveal`, { event })}>
              <button type="submit" class="button">
                Reveal it
              </button>
            </form>
          )}
        </>
      )}
    </div>
  );
}
