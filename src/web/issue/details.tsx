import type { Data, IssueFacts, Json } from '../../../essence/model/facts.ts';
import { fieldSections, stated } from '../../../essence/model/sections.ts';
import { own } from '../../../essence/trust/safe.ts';
import type { SafeLabel, Screen } from '../../../essence/trust/screen.ts';
import { iso } from '../../time.ts';
import { indented, joinLines } from '../parts/indented.ts';
import { LongText, Omitted, Text } from '../parts/labels.tsx';

const MOST_FIELDS = 50;
const MOST_LINES = 200;
/** What an SDK or the scrubber writes for a value that is no string. */
const STANDS_FOR_A_VALUE = /^(?:None|True|False|<.*>|\[[\w :]+\])$/s;
const LIKE_ANOTHER_TYPE = /^(?:-?\d+(?:\.\d+)?|true|false|null|\[\]|\{\}|\s*)$/;

export function details({ event }: IssueFacts, screen: Screen, stored: string) {
  const identity = stated({
    id: event.id,
    time: iso(event.at),
    message: event.message,
    trace: event.trace?.traceId,
  });
  const groups: [name: string, data: Data, open: boolean][] = [
    ...fieldSections(event).map(({ name, fields, background }): [string, Data, boolean] => [
      name.charAt(0).toUpperCase() + name.slice(1),
      name === 'event' ? { ...identity, ...fields } : fields,
      !background,
    ]),
    ['Changed on arrival', Object.fromEntries(event.notes.map((note, index) => [index + 1, note])), false],
  ];
  return (
    <>
      {groups
        .filter(([, data]) => Object.keys(data).length > 0)
        .map(([name, data, open]) => (
          <details class="group" open={open}>
            <summary>{name}</summary>
            {fields(data, screen, stored)}
          </details>
        ))}
    </>
  );
}

export function feedback(facts: IssueFacts, screen: Screen) {
  if (facts.feedback.length === 0) return null;
  return (
    <>
      {facts.feedback.map((message) => (
        <blockquote>
          <LongText {...screen.text(message)} />
        </blockquote>
      ))}
    </>
  );
}

/** A local is in quotes if it is a string, as in a debugger. */
export const showLocals = (data: Data, screen: Screen, stored: string) =>
  fields(data, screen, stored, (text) => !STANDS_FOR_A_VALUE.test(text));

export function fields(
  data: Data,
  screen: Screen,
  stored?: string,
  needsQuotes = (text: string) => LIKE_ANOTHER_TYPE.test(text),
) {
  const entries = Object.entries(data);
  return (
    <>
      <dl class="fields">
        {entries.slice(0, MOST_FIELDS).map(([key, value]) => (
          <>
            <dt>
              <Text value={screen.key(key)} trust={screen.text(key).trust} />
            </dt>
            <dd>
              {typeof value === 'string'
                ? string(screen.field(key, value), needsQuotes(value))
                : nested(value, screen, stored)}
            </dd>
          </>
        ))}
      </dl>
      <Omitted total={entries.length} shown={MOST_FIELDS} noun="fields" stored={stored} />
    </>
  );
}

function string(label: SafeLabel, quoted: boolean) {
  return <LongText {...label} value={quoted ? own`"${label.value}"` : label.value} />;
}

function nested(value: Json, screen: Screen, stored: string | undefined) {
  const lines: SafeLabel[] = [];
  for (const line of indented(value, screen)) if (lines.push(line) > MOST_LINES) break;
  return (
    <>
      <LongText {...joinLines(lines.slice(0, MOST_LINES))} />
      {lines.length > MOST_LINES && (stored ? <a href={stored}>The rest is in the stored event</a> : '…')}
    </>
  );
}
