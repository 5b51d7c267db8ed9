// Charts are SVG placed by attributes, since the content security policy allows no inline style.
import { count, minute } from './labels.tsx';

/** Time cut into `length` buckets of `step` milliseconds. */
export interface Period {
  from: number;
  step: number;
  length: number;
}

/** So that a single event does not look like a storm. */
const LEAST_PEAK = 4;

export const percent = (fraction: number): string => `${(fraction * 100).toFixed(2)}%`;

/** The period whose last bucket holds `time`. */
export function periodUpTo(time: number, step: number, length: number): Period {
  return { from: time - (time % step) - (length - 1) * step, step, length };
}

export function bucket(hours: { hour: number; events: number }[], { from, step, length }: Period): number[] {
  const buckets = Array<number>(length).fill(0);
  for (const { hour, events } of hours) {
    const index = Math.min(Math.floor((hour - from) / step), length - 1);
    if (index >= 0) buckets[index] = (buckets[index] ?? 0) + events;
  }
  return buckets;
}

export function Bars({ buckets, period, height }: { buckets: number[]; period: Period; height: number }) {
  const peak = Math.max(LEAST_PEAK, ...buckets);
  return (
    <g class="bars">
      {buckets.map((events, index) => {
        const tall = events === 0 ? 1 : Math.max(3, Math.round((events / peak) * height));
        return (
          <rect
            class={events === 0 ? 'none' : undefined}
            x={percent((index + 0.14) / period.length)}
            width={percent(0.72 / period.length)}
            y={height - tall}
            height={tall}
            rx={Math.min(2, height / 24)}
          >
            {events > 0 && (
              <title>{`${count(events)} from ${minute(period.from + index * period.step)}`}</title>
            )}
          </rect>
        );
      })}
    </g>
  );
}
