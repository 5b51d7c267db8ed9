// Breadcrumbs and log lines, each timed from the error.
import type { ComponentChildren } from 'preact';
import type { Data, IssueFacts, Screen } from '../../../essence/index.ts';
import { showStep, steps } from '../../../essence/render/breadcrumbs.ts';
import { elapsed, Omitted, Text, watched } from '../parts/labels.tsx';

const MOST_ENTRIES = 100;
/** Earlier entries fold away. */
const NEAREST = 12;
const DATA_LENGTH = 300;

interface Entry {
  relativeMs: number;
  kind: string;
  failed: boolean;
  text: ComponentChildren;
}

export function breadcrumbs({ event }: IssueFacts, screen: Screen) {
  const all = steps(event);
  const entries = all.slice(-MOST_ENTRIES).map((step) => {
    // A console breadcrumb's arguments are its message over again, and a notation has spelled out its data.
    const { arguments: _, logger: __, ...data } = step.crumb.data ?? {};
    const text = [
      step.repeat > 1 && <b>{step.repeat}× </b>,
      <Text {...showStep(step, screen)} />,
      step.kind !== 'NAV' && step.kind !== 'HTTP' && attributes(data, screen),
    ];
    return { ...step, text };
  });
  return timeline(entries, all.length, 'breadcrumbs');
}

export function logs({ event, logs }: IssueFacts, screen: Screen) {
  const entries = logs
    .toSorted((a, b) => Math.abs(a.at - event.at) - Math.abs(b.at - event.at))
    .slice(0, MOST_ENTRIES)
    .sort((a, b) => a.at - b.at)
    .map((line) => ({
      relativeMs: line.at - event.at,
      kind: line.level,
      failed: line.level === 'error' || line.level === 'fatal',
      text: [<Text {...screen.text(line.body)} />, attributes(line.attributes, screen)],
    }));
  return timeline(entries, logs.length, 'lines');
}

export function attributes(data: Data, screen: Screen) {
  return (
    Object.keys(data).length > 0 && <small> {watched(screen, () => screen.data(data, DATA_LENGTH))}</small>
  );
}

function timeline(entries: Entry[], total: number, noun: string) {
  if (total === 0) return null;
  const folded = Math.max(0, entries.findLastIndex(({ relativeMs }) => relativeMs <= 0) + 1 - NEAREST);
  return (
    <>
      {folded > 0 && (
        <details class="fold">
          <summary>{folded} earlier</summary>
          <Entries entries={entries.slice(0, folded)} />
        </details>
      )}
      <Entries entries={entries.slice(folded)} />
      <Omitted total={total} shown={entries.length} noun={noun} />
    </>
  );
}

function Entries({ entries }: { entries: Entry[] }) {
  return (
    <ol class="timeline">
      {entries.map(({ relativeMs, kind, failed, text }) => (
        <li class={failed ? 'failed' : undefined}>
          <span class="when">{elapsed(relativeMs)}</span>
          <span class="chip">{kind}</span>
          <span>{text}</span>
        </li>
      ))}
    </ol>
  );
}
