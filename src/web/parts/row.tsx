// One issue in the list.
import type { IssueSummary } from '../../../api/issues.ts';
import { shortRelease } from '../../../essence/render/related.ts';
import { plural, type Screened } from '../../../essence/trust/safe.ts';
import { Bars, type Period } from './bars.tsx';
import { Ago, count, StatusLabel, Text, VerdictLabel } from './labels.tsx';
import { useViewer } from './layout.tsx';
import { Tick, Triage } from './triage.tsx';

const SPARKLINE_HEIGHT = 26;

interface RowProps {
  issue: Screened<IssueSummary>;
  buckets: number[];
  period: Period;
}

export function Row({ issue, buckets, period }: RowProps) {
  const { to } = useViewer();
  const {
    shortId,
    exceptionValue: message,
    causedBy: [cause],
  } = issue;
  return (
    <li class={`row level-${issue.level}`}>
      <div class="about">
        <Tick issue={issue} />
        <a class="title" href={to(`/issues/${shortId}`)}>
          {issue.title}
        </a>
        {message && (
          <p class="message" title={message.trust}>
            <Text {...message} />
          </p>
        )}
        <p class="meta">
          <span class="labels">
            <StatusLabel status={issue.status} />
            {issue.fix && <VerdictLabel verdict={issue.fix.verdict} />}
            {cause && (
              <span class="chip" title="A server that it called failed first">
                echo of {cause.shortId}
              </span>
            )}
            {issue.notes > 0 && <span class="chip">{plural(issue.notes, 'note')}</span>}
            {issue.noise && (
              <span class="chip" title="Most likely not the app's fault">
                noise
              </span>
            )}
          </span>
          <span>{shortId}</span>
          <span class="level">{issue.level}</span>
          {issue.firstRelease && <span>since {shortRelease(issue.firstRelease)}</span>}
          {issue.culprit && <span class="culprit">{issue.culprit}</span>}
        </p>
      </div>
      <svg
        class="sparkline"
        height={SPARKLINE_HEIGHT}
        role="img"
        aria-label={`${buckets.reduce((sum, events) => sum + events)} events in the last 24 hours`}
      >
        <Bars buckets={buckets} period={period} height={SPARKLINE_HEIGHT} />
      </svg>
      <span class="figure">
        {count(issue.events)} <small>{issue.events === 1 ? 'event' : 'events'}</small>
      </span>
      <span class="figure">
        {count(issue.usersAffected)} <small>{issue.usersAffected === 1 ? 'user' : 'users'}</small>
      </span>
      <Ago time={Date.parse(issue.lastSeen)} />
      <Triage issue={issue} />
    </li>
  );
}
