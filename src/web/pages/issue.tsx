import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import type { NoiseRule } from '../../../essence/model/noise.ts';
import { readFacts } from '../../issues/reading/issue.ts';
import { showNotes } from '../../issues/reading/notes.ts';
import { getIssue, shortIdOf } from '../../issues/stored/ids.ts';
import { resolveReference } from '../../sentry/references.ts';
import { Activity } from '../issue/activity.tsx';
import { agentPanel } from '../issue/agent.tsx';
import { Breakdown } from '../issue/breakdown.tsx';
import { chart } from '../issue/chart.tsx';
import { EventBar } from '../issue/event-bar.tsx';
import { Findings } from '../issue/findings.tsx';
import { heading } from '../issue/heading.tsx';
import { NoteCard } from '../issue/notes.tsx';
import { SECTIONS } from '../issue/sections.ts';
import { Card } from '../parts/card.tsx';
import { Action } from '../parts/forms.tsx';
import { Icon } from '../parts/icons.tsx';
import { TrustLabel } from '../parts/labels.tsx';
import { sendPage, useViewer } from '../parts/layout.tsx';
import { Conflict } from '../parts/triage.tsx';
import { echoesOf, neighbours } from '../queries.ts';
import { redirectWith } from '../receipts.ts';
import { href, operate, readInput, type Visit, viewFor } from '../visit.ts';

const input = z.object({ id: z.string(), event: z.string().optional(), conflict: z.string().optional() });

const SKIPS = { event: 'the event', activity: 'the history', agent: 'what the agent sees' };

const LAST_SECTIONS = [
  { id: 'notes', title: 'Notes' },
  { id: 'activity', title: 'History' },
  { id: 'agent', title: 'What the agent sees' },
];

/** A receipt opens only for the session that asked, so no link can lead an admin to quarantined text. */
export async function revealIssue(visit: Visit): Promise<FastifyReply> {
  const { id, event } = readInput(visit, input);
  const issue = await getIssue(visit.services.store.db, id, viewFor(visit, true).within);
  return redirectWith(visit, { revealed: issue.id }, `/issues/${shortIdOf(issue.prefix, issue.number)}`, {
    event,
  });
}

export async function showIssue(visit: Visit): Promise<FastifyReply> {
  const { services } = visit;
  const { db } = services.store;
  const { within } = visit.request.grant;
  const { id, event: eventId, conflict } = readInput(visit, input);
  const issue = await getIssue(db, await resolveReference(services, within, id), within);
  const reveal = visit.receipt?.revealed === issue.id;
  const view = viewFor(visit, reveal);
  const pinned = await readFacts(services, view, issue);
  const facts = await readFacts(services, view, issue, { eventId, allProjects: true });
  const { event } = facts;
  const isPinned = event.id === pinned.event.id;
  const path = `/issues/${facts.shortId}`;

  // These are called and not rendered as components, so that the screen's count is complete before the warning.
  const screen = await view.screen(issue.project_id);
  const eventScreen = screen.forEvent(event);
  const detail = await operate(visit, 'read_issue', { issueId: issue.id });
  const breakdown = await operate(visit, 'issue_breakdown', { issueId: issue.id });
  const notes = await showNotes(db, view, issue);
  const { title } = detail;
  const top = heading(issue, detail, facts, eventScreen);
  const overTime = await chart(db, issue, screen, href(services, `${path}/events`));
  const stored = href(services, `${path}/events/${event.id}`);
  const sections = SECTIONS.map((section) => ({
    ...section,
    body: section.show(facts, section.ofEvent ? eventScreen : screen, stored),
  })).filter(({ body }) => body);
  const quarantined = screen.quarantines + eventScreen.quarantines > 0;
  const unmasked = view.name !== 'strict';

  return sendPage(
    visit,
    { title: `${facts.shortId} ${title}`, section: 'Issues', skips: SKIPS },
    <article class="issue">
      <a class="back" href={listAddress(visit)}>
        ← Issues
      </a>
      {top}
      {conflict && <Conflict issue={detail} />}
      {quarantined && <Quarantine path={path} event={eventId} revealed={reveal} unmasked={unmasked} />}
      <div class="evidence">
        <Findings
          detail={detail}
          setApartBy={breakdown.setApartBy}
          echoes={await echoesOf(db, issue.id, view.within)}
          noise={issue.noise as NoiseRule | null}
          newInLatest={issue.new_in_latest === 1}
        />
        <div class="card">
          <h2 class="unseen">Reach</h2>
          {overTime}
          <Breakdown path={path} breakdown={breakdown} mostKeys={4} mostValues={3} />
        </div>
        <EventBar
          path={path}
          event={event}
          pinned={isPinned}
          unmasked={unmasked}
          {...(await neighbours(db, issue.id, event))}
        />
        <nav class="contents" aria-label="Sections">
          {[...sections, ...LAST_SECTIONS].map(({ id, title }) => (
            <a href={`#${id}`}>{title}</a>
          ))}
        </nav>
        {sections.map(({ id, title, trust, body }) => (
          <Card id={id} title={title} aside={trust && <TrustLabel trust={trust} />}>
            {body}
          </Card>
        ))}
        <NoteCard path={path} {...notes} />
        <Activity path={path} history={detail.history} />
      </div>
      {await agentPanel(visit, issue, pinned, !isPinned)}
    </article>,
  );
}

/** The list as the visitor left it, with its filters and its page. */
function listAddress({ services, request }: Visit): string {
  const from = URL.parse(request.headers.referer ?? '');
  const isList = ['/', '/issues'].some((path) => from?.pathname === href(services, path));
  return href(services, `/issues${isList ? from?.search : ''}`, {
    changed: undefined,
    conflict: undefined,
    receipt: undefined,
  });
}

interface QuarantineProps {
  path: string;
  event: string | undefined;
  revealed: boolean;
  unmasked: boolean;
}

function Quarantine({ path, event, revealed, unmasked }: QuarantineProps) {
  const { to, may } = useViewer();
  const mayReveal = may('admin') && unmasked;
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
            {!mayReveal && ' An admin can reveal it.'}
          </p>
          {mayReveal && (
            <Action action={`${path}/reveal${event ? `?${new URLSearchParams({ event })}` : ''}`}>
              Reveal it
            </Action>
          )}
        </>
      )}
    </div>
  );
}
