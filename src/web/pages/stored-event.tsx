// All that the relay keeps of one event, after normalization and scrubbing.
import { setImmediate } from 'node:timers/promises';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import type { Json, Source } from '../../../essence/model/facts.ts';
import type { SafeLabel } from '../../../essence/trust/screen.ts';
import { readFacts } from '../../issues/reading/issue.ts';
import { getIssue } from '../../issues/stored/ids.ts';
import { Copyable } from '../parts/controls.tsx';
import { indented, joinLines } from '../parts/indented.ts';
import { Text, TrustLabel } from '../parts/labels.tsx';
import { sendPage } from '../parts/layout.tsx';
import { href, readInput, type Visit, viewFor } from '../visit.ts';

/** The event model's field names, which even the strict view need not mask. */
const FIELDS = new Set(
  `id at level platform exceptions threads message handled logger transaction release environment breadcrumbs request
  user tags contexts extra trace notes dist template fingerprint images userKey type module value frames link parent as
  name file function line column inApp runtime source locals verified symbolicated unmapped unresolved reason address
  image offset path raw category data method url query headers body traceId spanId debugId codeFile vouched
  folded code synthetic typeFromMessage clockShift statedInApp`.split(/\s+/),
);
/** The guard reads this many characters before other requests get a turn. */
const CHARACTERS_PER_TURN = 8 * 1024;

export async function showStoredEvent(visit: Visit): Promise<FastifyReply> {
  const { services } = visit;
  const view = viewFor(visit);
  const { id, event: eventId } = readInput(visit, z.object({ id: z.string(), event: z.string() }));
  const issue = await getIssue(services.store.db, id, view.within);
  const { event, shortId } = await readFacts(services, view, issue, { eventId });
  const screen = (await view.screen(issue.project_id)).forEvent(event);

  const lines: SafeLabel[] = [];
  let read = 0;
  for (const line of indented(
    JSON.parse(JSON.stringify({ ...event, scene: undefined }, joinSource)) as Json,
    screen,
    FIELDS,
  )) {
    lines.push(line);
    read += line.value.length;
    if (read < CHARACTERS_PER_TURN) continue;
    read = 0;
    await setImmediate();
  }

  return sendPage(
    visit,
    { title: `${shortId} stored event`, section: 'Issues' },
    <div class="page wide">
      <header>
        <a href={href(services, `/issues/${shortId}`, { event: event.id })}>← {shortId}</a>
        <h1>The stored event</h1>
        <p>
          <TrustLabel trust="untrusted" /> {event.vouched && <span class="chip trusted">vouched for</span>}{' '}
          All that the relay keeps of it, after scrubbing. Frames are innermost first.
        </p>
      </header>
      <Copyable caption="JSON">
        <Text {...joinLines(lines)} />
      </Copyable>
    </div>,
  );
}

/** A frame's lines go to the guard as one text, since an instruction can be spread over several. */
function joinSource(this: object, key: string, value: unknown): unknown {
  const { before, line, after } = (
    key === 'source' && 'inApp' in this ? (value ?? {}) : {}
  ) as Partial<Source>;
  return Array.isArray(before) && Array.isArray(after) ? [...before, line, ...after].join('\n') : value;
}
