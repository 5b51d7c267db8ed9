import type { Answer } from '../../../api/index.ts';
import type { Screened } from '../../../essence/trust/safe.ts';
import { VALUES_PER_KEY } from '../../issues/tallies/caps.ts';
import { percent } from '../parts/bars.tsx';
import { count, Shown } from '../parts/labels.tsx';
import { useViewer } from '../parts/layout.tsx';

interface BreakdownProps {
  /** The page. */
  path: string;
  breakdown: Screened<Answer<'issue_breakdown'>>;
  mostKeys?: number;
  mostValues?: number;
}

/** Who and what is hit. Each value leads to its newest event, and what is left out is a link away. */
export function Breakdown({
  path,
  breakdown: { keys, moreKeys, events: total },
  mostKeys = Infinity,
  mostValues = Infinity,
}: BreakdownProps) {
  const { to } = useViewer();
  return (
    <div class="breakdown">
      {keys.slice(0, mostKeys).map(({ key, values, more }) => (
        <div>
          <h3>
            <Shown text={key} />
          </h3>
          <ol>
            {values.slice(0, mostValues).map(({ value, events, eventId }) => (
              <li title={value}>
                <a href={eventId ? to(`${path}#event`, { event: eventId }) : undefined}>
                  <Shown text={value} />
                </a>
                <span>{count(events)}</span>
                <svg height="3" aria-hidden="true">
                  <rect width={percent(Math.min(1, events / total))} height="3" rx="1.5" />
                </svg>
              </li>
            ))}
          </ol>
          {values.length >= VALUES_PER_KEY ? (
            <small>The {VALUES_PER_KEY} commonest. The search finds any other.</small>
          ) : (
            (more || values.length > mostValues) && (
              <small>
                The top {Math.min(values.length, mostValues)}.{' '}
                <a href={to(`${path}/events`, { key })} aria-label={`See more of ${key}`}>
                  See more
                </a>
              </small>
            )
          )}
        </div>
      ))}
      {keys.length > mostKeys ? (
        <small class="rest">
          <a href={to(`${path}/events`)}>More tags and flags</a>
        </small>
      ) : (
        moreKeys && <small class="rest">Rarer tags are left out. The search finds them.</small>
      )}
    </div>
  );
}
