import type { IssueDetail } from '../../../api/issues.ts';
import type { IssueFacts } from '../../../essence/model/facts.ts';
import { healthPhrase } from '../../../essence/render/health.ts';
import type { Screen } from '../../../essence/trust/screen.ts';
import type { Issue } from '../../issues/stored/ids.ts';
import { Message, OutsideLink, StatusLabel, Text, watched } from '../parts/labels.tsx';
import { Triage } from '../parts/triage.tsx';

export function heading(
  issue: Issue,
  { title, sentry, untilEscalating }: Pick<IssueDetail, 'title' | 'sentry' | 'untilEscalating'>,
  { shortId, event, release }: IssueFacts,
  screen: Screen,
) {
  const [{ value }] = event.exceptions;
  const message = value === null ? null : screen.text(value);
  const pr = issue.status === 'RESOLVED' && issue.pr !== null ? screen.text(issue.pr, 'code') : null;
  const health = release && healthPhrase(release);
  return (
    <header class={`heading level-${event.level}`}>
      <div>
        <p class="meta">
          <StatusLabel status={issue.status} />
          {untilEscalating && <span>until it escalates</span>}
          <span>{shortId}</span>
          <span>{event.handled === false ? `unhandled ${event.level}` : event.level}</span>
          <span>{watched(screen, () => screen.name('environment', event.environment))}</span>
          {release && <span>{watched(screen, () => screen.name('release', release.version))}</span>}
          {health && <span>{health}</span>}
          {sentry.map(({ id, shortId, url }) => (
            <span key={id}>
              <OutsideLink url={url}>{shortId ?? id} in Sentry</OutsideLink>
            </span>
          ))}
          {pr && (
            <span>
              fixed by{' '}
              <OutsideLink url={pr.value}>
                <Text {...pr} />
              </OutsideLink>
            </span>
          )}
        </p>
        <h1>{title}</h1>
        {message && <Message {...message} />}
      </div>
      <Triage issue={{ shortId, status: issue.status }} full />
    </header>
  );
}
