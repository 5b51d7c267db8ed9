import type { IssueFacts, Screen } from '../../../essence/index.ts';
import { spanTree } from '../../../essence/model/span-tree.ts';
import { percent } from '../parts/bars.tsx';
import { elapsed, Omitted, Text } from '../parts/labels.tsx';
import { attributes } from './timeline.tsx';

const MOST_ROWS = 100;
const DEEPEST_INDENT = 8;
const THINNEST = 0.006;

export function waterfall({ event, spans }: IssueFacts, screen: Screen) {
  if (spans.length === 0) return null;
  const rows = spanTree(spans, event.trace?.spanId);
  const from = spans.reduce((earliest, { start }) => Math.min(earliest, start), Infinity);
  const length = spans.reduce((longest, { end }) => Math.max(longest, end - from), 1);
  return (
    <>
      <ol class="waterfall">
        {rows.slice(0, MOST_ROWS).map(({ span, depth, repeat, ms, failing }) => {
          const failed = failing || span.failure !== null;
          const start = Math.min((span.start - from) / length, 1 - THINNEST);
          return (
            <li class={failed ? 'failed' : undefined}>
              <div class="span">
                {Array.from({ length: Math.min(depth, DEEPEST_INDENT) }, () => (
                  <i />
                ))}
                <span>
                  {repeat > 1 && <b>{repeat}× </b>}
                  {span.op !== null && (
                    <b>
                      <Text {...screen.text(span.op)} />{' '}
                    </b>
                  )}
                  <Text {...screen.text(span.name)} />
                  {failed && (
                    <em> {span.failure === null ? 'the error' : <Text {...screen.text(span.failure)} />}</em>
                  )}
                  {failed && attributes(span.attributes, screen)}
                </span>
              </div>
              <svg height="10" aria-hidden="true">
                <rect
                  x={percent(start)}
                  width={percent(Math.max(THINNEST, Math.min(ms / length, 1 - start)))}
                  height="10"
                  rx="2"
                />
              </svg>
              <span class="when">{elapsed(ms)}</span>
            </li>
          );
        })}
      </ol>
      <Omitted total={rows.length} shown={MOST_ROWS} noun="spans" />
    </>
  );
}
