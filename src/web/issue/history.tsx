import type { Screen } from '../../../essence/index.ts';
import { showChange } from '../../../essence/render/related.ts';
import type { Issue } from '../../issues/ids.ts';
import { readHours } from '../../issues/read/issue.ts';
import { reportedChanges } from '../../releases/changes.ts';
import type { Db } from '../../store/store.ts';
import { DAY, HOUR } from '../../time.ts';
import { Bars, bucket, type Period, percent, periodUpTo } from '../parts/bars.tsx';
import { Ago, count, minute } from '../parts/labels.tsx';

/** The chart takes the first of these that shows the issue's whole life, or else the longest. */
const SCALES = [
  { step: HOUR, length: 24, unit: 'an hour' },
  { step: HOUR, length: 72, unit: 'an hour' },
  { step: 6 * HOUR, length: 56, unit: 'in 6 hours' },
];
const LONGEST = { step: DAY, length: 90, unit: 'a day' };
const BARS_HEIGHT = 60;
const FLAG_HEIGHT = 20;
/** The share of the chart's width that a mark's name needs. */
const NAME_ROOM = 0.14;

/** How far an issue reaches, and its events over time with the project's deploys and changes marked. */
export async function history(db: Db, issue: Issue, screen: Screen) {
  const now = Date.now();
  const { step, length, unit } =
    SCALES.find(({ step, length }) => periodUpTo(now, step, length).from <= issue.first_seen) ?? LONGEST;
  const period = periodUpTo(now, step, length);
  const buckets = bucket(await readHours(db, [issue.id], period.from), period);
  const marks = (await reportedChanges(db, issue.project_id, period.from, now)).reverse().map((change) => {
    const { kind, summary, reference } = showChange(change, issue.began_at, screen);
    return {
      kind,
      place: placeIn(period, change.at),
      title: `${minute(change.at)} ${reference ?? ''} ${summary}`,
    };
  });
  const figures = {
    Events: count(issue.events),
    Users: count(issue.users),
    'First seen': <Ago time={issue.first_seen} />,
    'Last seen': <Ago time={issue.last_seen} />,
    Actionability: (issue.actionability / 100).toFixed(2),
  };

  return (
    <section class="card history" aria-label="History">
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
        {marks.map(({ kind, place, title }, index) => (
          <g class={`mark ${kind}`}>
            <title>{title}</title>
            <line x1={percent(place)} x2={percent(place)} y1="8" y2="100%" />
            <circle cx={percent(place)} cy="8" r="3.5" />
            {place - (marks[index - 1]?.place ?? 0) > NAME_ROOM && (
              <text x={percent(place)} dx="-8" y="12" text-anchor="end">
                {kind}
              </text>
            )}
          </g>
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

function placeIn({ from, step, length }: Period, time: number): number {
  return (time - from) / (step * length);
}
