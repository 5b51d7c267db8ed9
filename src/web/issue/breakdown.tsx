import type { Answer } from '../../../api/index.ts';
import type { Screened } from '../../../essence/trust/safe.ts';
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

/** Who and what is hit. Each value leads to its newest event. */
export function Breakdown({
  path,
  breakdown: { keys, events: total },
  mostKeys,
  mostValues,
}: BreakdownProps) {
  const { to } = useViewer();
  return (
    <div class="breakdown">
      {keys.slice(0, mostKeys).map(({ key, values }) => (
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
        </div>
      ))}
    </div>
  );
}
