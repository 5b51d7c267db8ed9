import { shortRelease, showChange } from '../../../essence/render/related.ts';
import { cutStart } from '../../../essence/trust/safe.ts';
import type { Screen } from '../../../essence/trust/screen.ts';
import { readHours } from '../../issues/reading/issue.ts';
import type { Issue } from '../../issues/stored/ids.ts';
import { reportedChanges } from '../../releases/changes.ts';
import type { Db } from '../../store/store.ts';
import { DAY, HOUR, MINUTE } from '../../time.ts';
import { Bars, bucket, type Period, percent, periodUpTo } from '../parts/bars.tsx';
import { Ago, count, minute } from '../parts/labels.tsx';
import { readMinutes } from '../queries.ts';

/** The chart takes the first of these that shows the issue's whole life, or else the longest. */
const SCALES = [
  { step: MINUTE, length: 30, unit: 'a minute' },
  { step: 2 * MINUTE, length: 45, unit: 'in 2 minutes' },
  { step: 10 * MINUTE, length: 36, unit: 'in 10 minutes' },
  { step: HOUR, length: 24, unit: 'an hour' },
  { step: HOUR, length: 72, unit: 'an hour' },
  { step: 6 * HOUR, length: 56, unit: 'in 6 hours' },
];
const LONGEST = { step: DAY, length: 90, unit: 'a day' };
const BARS_HEIGHT = 60;
const FLAG_HEIGHT = 26;
/** The share of the chart's width that a mark's name needs. */
const NAME_ROOM = 0.3;
/** On each side of the issue's beginning. */
const MOST_MARKS = 100;
const NAME_LENGTH = 20;
/** For the change that an issue followed, the chart reaches back as far again as the issue is old, within these. */
const LEAD_TIME = { least: HOUR, most: DAY };

interface Mark {
  kind: string;
  /** From 0 at the chart's left to 1 at its right. */
  place: number;
  name: string;
  title: string;
}

/** How far an issue reaches, and its events over time with the project's deploys and changes marked. */
export async function chart(db: Db, issue: Issue, screen: Screen, eventsPage: string) {
  const now = Date.now();
  const leadTime = Math.min(Math.max(now - issue.began_at, LEAD_TIME.least), LEAD_TIME.most);
  const [lead] = await reportedChanges(db, issue.project_id, issue.began_at - leadTime, issue.began_at);
  const start = Math.min(issue.first_seen, lead?.at ?? now);
  const fitting = SCALES.filter(({ step, length }) => periodUpTo(now, step, length).from <= start);
  // Events are tallied by the hour, so a finer chart needs them all to be stored still.
  const minutes = fitting.some(({ step }) => step < HOUR) ? await readMinutes(db, issue) : undefined;
  const { step, length, unit } = fitting.find(({ step }) => minutes || step >= HOUR) ?? LONGEST;
  const period = periodUpTo(now, step, length);
  const buckets = bucket(minutes ?? (await readHours(db, [issue.id], period.from)), period);
  // Read apart, so that no number of later changes can push out the ones that the issue followed.
  const later = await reportedChanges(
    db,
    issue.project_id,
    Math.max(period.from, issue.began_at + 1),
    now,
    MOST_MARKS,
  );
  const earlier = await reportedChanges(db, issue.project_id, period.from, issue.began_at, MOST_MARKS);
  const marks = [...earlier, ...later].map((change): Mark => {
    const { kind, summary, reference } = showChange(change, issue.began_at, screen);
    return {
      kind,
      place: placeIn(period, change.at),
      name: 'version' in change && reference ? cutStart(shortRelease(reference), NAME_LENGTH) : kind,
      title: `${minute(change.at)} ${reference ?? ''} ${summary}`,
    };
  });
  const followed = marks.slice(0, earlier.length).find(({ kind }) => kind === 'deploy');
  const named = withRoom(followed ? [followed, ...marks] : marks);
  const figures = {
    Events: <a href={eventsPage}>{count(issue.events)}</a>,
    Users: issue.users > 0 ? <a href={`${eventsPage}?key=user`}>{count(issue.users)}</a> : 0,
    'First seen': <Ago time={issue.first_seen} />,
    'Last seen': <Ago time={issue.last_seen} />,
    Actionability: [(issue.actionability / 100).toFixed(2), <small> of 1: how much there is to go on</small>],
  };

  return (
    <section class="chart" aria-label="Events over time">
      <dl class="figures">
        {Object.entries(figures).map(([name, value]) => (
          <div>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      <svg
        height={FLAG_HEIGHT + BARS_HEIGHT}
        role="img"
        aria-label="Events over time, with deploys and changes"
      >
        <g transform={`translate(0 ${FLAG_HEIGHT})`}>
          <Bars buckets={buckets} period={period} height={BARS_HEIGHT} />
        </g>
        {marks.map((mark) => (
          <Flag {...mark} named={named.includes(mark)} />
        ))}
      </svg>
      <p class="axis">
        <span>{minute(period.from)}</span>
        <span>
          Peak {count(Math.max(...buckets))} {unit}
        </span>
        <span>Now</span>
      </p>
    </section>
  );
}

/** The marks whose names fit, the earlier in the list first. */
function withRoom(marks: Mark[]): Mark[] {
  const named: Mark[] = [];
  for (const mark of marks)
    if (named.every((other) => Math.abs(nameStart(other) - nameStart(mark)) > NAME_ROOM)) named.push(mark);
  return named;
}

/** A name stands to the left of its mark, unless that is off the chart. */
const nameStart = ({ place }: Pick<Mark, 'place'>): number => (place < NAME_ROOM ? place : place - NAME_ROOM);

function Flag({ kind, place, name, title, named }: Mark & { named: boolean }) {
  const right = place < NAME_ROOM;
  return (
    <g class={`mark ${kind}`}>
      <title>{title}</title>
      <line x1={percent(place)} x2={percent(place)} y1="18" y2="100%" />
      <circle cx={percent(place)} cy="18" r="3" />
      {named && (
        <text x={percent(place)} dx={right ? -3 : 3} y="10" text-anchor={right ? 'start' : 'end'}>
          {name}
        </text>
      )}
    </g>
  );
}

function placeIn({ from, step, length }: Period, time: number): number {
  return (time - from) / (step * length);
}
