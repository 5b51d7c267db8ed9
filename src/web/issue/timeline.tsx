// Breadcrumbs and log lines, each timed from the error.
import type { ComponentChildren } from 'preact';
import type { Data, IssueFacts } from '../../../essence/model/facts.ts';
import type { Level } from '../../../essence/model/terms.ts';
import { showStep, steps } from '../../../essence/render/breadcrumbs.ts';
import type { Screen } from '../../../essence/trust/screen.ts';
import { iso } from '../../time.ts';
import { elapsed, LongText, Omitted, watched } from '../parts/labels.tsx';
import { fields } from './details.tsx';

const MOST_ENTRIES = 100;
/** Earlier entries fold away. */
const NEAREST = 12;
const INLINE_LENGTH = 200;

interface Entry {
  /** Null where the SDK gave no time. */
  at: number | null;
  relativeMs: number;
  kind: string | null;
  level: Level;
  failed: boolean;
  text: ComponentChildren;
}

export function breadcrumbs({ event }: IssueFacts, screen: Screen, stored: string) {
  const all = steps(event);
  const entries = all.slice(-MOST_ENTRIES).map((step) => {
    const { at, level, data: { logger: _, ...data } = {} } = step.crumb;
    const { kind, repeat } = step;
    // A console breadcrumb's arguments are its message over again, unless one of them is an object.
    const { arguments: logged, ...rest } = data;
    const repeatsMessage = Array.isArray(logged) && logged.every((each) => typeof each !== 'object');
    const text = [
      repeat > 1 && <b>{repeat}× </b>,
      <LongText {...showStep(step, screen)} />,
      kind !== 'NAV' && attributes(repeatsMessage ? rest : data, screen, stored),
    ];
    return { ...step, at, level, text };
  });
  return timeline(
    entries,
    <Omitted total={all.length} shown={MOST_ENTRIES} noun="breadcrumbs" stored={stored} />,
  );
}

export function logs({ event, logs }: IssueFacts, screen: Screen) {
  const entries = logs
    .toSorted((a, b) => Math.abs(a.at - event.at) - Math.abs(b.at - event.at))
    .slice(0, MOST_ENTRIES)
    .sort((a, b) => a.at - b.at)
    .map(({ at, level, body, attributes: data }) => ({
      at,
      relativeMs: at - event.at,
      kind: null,
      level,
      failed: level === 'error' || level === 'fatal',
      text: [<LongText {...screen.text(body)} />, attributes(data, screen)],
    }));
  return timeline(entries, <Omitted total={logs.length} shown={MOST_ENTRIES} noun="lines" />);
}

/** A little data stands in the line, and more folds away. */
export function attributes(data: Data, screen: Screen, stored?: string, folded = false) {
  const { length } = Object.keys(data);
  if (length === 0) return null;
  if (!folded && JSON.stringify(data).length <= INLINE_LENGTH)
    return <small> {watched(screen, () => screen.data(data))}</small>;
  return (
    <details class="long attributes">
      <summary>
        <small>{length === 1 ? '1 field' : `${length} fields`}</small>
      </summary>
      {fields(data, screen, stored)}
    </details>
  );
}

function timeline(entries: Entry[], omitted: ComponentChildren) {
  if (entries.length === 0) return null;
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
      {omitted}
    </>
  );
}

function Entries({ entries }: { entries: Entry[] }) {
  return (
    <ol class="timeline">
      {entries.map(({ at, relativeMs, kind, level, failed, text }) => (
        <li class={failed ? 'failed' : undefined}>
          <span class="when">{at !== null && <time dateTime={iso(at)}>{iso(at).slice(11, 19)}</time>}</span>
          <span class="when">{at !== null && elapsed(relativeMs)}</span>
          <span class={`level level-${level}`}>{level}</span>
          <div>
            {kind && <span class="chip">{kind}</span>} {text}
          </div>
        </li>
      ))}
    </ol>
  );
}
