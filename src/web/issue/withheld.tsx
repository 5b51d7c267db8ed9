// What the strict view keeps from an agent of one event, and by which of its rules.
import type { EventFacts, Json } from '../../../essence/model/facts.ts';
import { MOST_WORDS } from '../../../essence/strict/reading.ts';
import { REDACTED } from '../../../essence/trust/safe.ts';
import type { Screen } from '../../../essence/trust/screen.ts';

interface Part {
  name: string;
  why: string;
  /** The sender's texts in this part of an event. */
  texts(event: EventFacts): (string | null | undefined)[];
  show(text: string, screen: Screen, event: EventFacts): string;
}

/** Of each part. Each has to pass the guard, and a few are enough to say that some are withheld. */
const MOST_TEXTS = 30;
const LONGEST_TEXT = 2000;

const asMessage: Part['show'] = (text, screen) => screen.text(text).value;
const asValue: Part['show'] = (text, screen) => screen.data(text);
const framesOf = ({ exceptions }: EventFacts) => exceptions.flatMap(({ frames }) => frames);

function stringsIn(value: Json | undefined): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value ? Object.values(value).flatMap(stringsIn) : [];
}

const PARTS: Part[] = [
  {
    name: "The error's type",
    why: 'Neither your code nor a runtime declares it.',
    texts: ({ exceptions }) => exceptions.map(({ type }) => type),
    show: (text, screen) => screen.name('type', text),
  },
  {
    name: 'The message, or part of it',
    why: 'Only what your code or a runtime wrote is shown. The rest becomes its size.',
    texts: ({ exceptions }) => exceptions.map(({ value }) => value),
    show: asMessage,
  },
  {
    name: 'Library frames',
    why: "They fold into their package's name or a count, since your source cannot confirm them.",
    texts: (event) => framesOf(event).map((frame) => (frame.inApp ? null : frame.function)),
    show: () => '',
  },
  {
    name: 'Text in locals',
    why: 'It shows only the names that the failing code has, and a string as its length or shape.',
    texts: (event) => framesOf(event).flatMap(({ locals }) => stringsIn(locals)),
    show: asValue,
  },
  {
    name: 'Text in the request and in extra data',
    why: 'It shows only the keys that the failing code reads, and the types of their values.',
    texts: ({ request, extra }) => [request?.query, request?.body, extra].flatMap(stringsIn),
    show: asValue,
  },
  {
    name: 'Values of tags',
    why: `Besides common names, an answer may show only ${MOST_WORDS} words of your source that a sender chose.`,
    texts: ({ tags }) => stringsIn(tags),
    show: (text, screen, { tags }) =>
      screen.field(Object.keys(tags).find((key) => tags[key] === text) ?? '', text).value,
  },
  {
    name: 'Breadcrumbs',
    why: 'A message shows only if your code logs those words.',
    texts: ({ breadcrumbs }) => breadcrumbs.map(({ message }) => message),
    show: asMessage,
  },
];

interface WithheldProps {
  /** As the visitor reads it. */
  event: EventFacts;
  /** The agent's screen for this event, and the essence that it gets. */
  screen: Screen;
  essence: string;
  /** False in the labelled view, and for an event that someone vouched for. */
  masks: boolean;
  /** How far the stack was checked, and what would show more. */
  legend: string | null;
}

export function withheld({ event, screen, essence, masks, legend }: WithheldProps) {
  // An essence may spend a few words on text that a screen alone would mask.
  const lines = (masks ? PARTS : [])
    .filter(({ texts, show }) =>
      texts(event)
        .flatMap((text) => text?.slice(0, LONGEST_TEXT).toWellFormed() || [])
        .slice(-MOST_TEXTS)
        .some((text) => {
          const shown = show(text, screen, event);
          return (
            shown !== REDACTED && !shown.includes(screen.text(text, 'code').value) && !essence.includes(text)
          );
        }),
    )
    .map(({ name, why }) => [name, why]);
  if (essence.includes(REDACTED))
    lines.push(['Quarantined text', 'It reads like instructions, so no agent sees it in any view.']);
  return (
    <div class="dropped">
      <h3>
        {lines.length > 0 ? 'What was withheld, and why' : "None of the event's main text was withheld."}
      </h3>
      <ul class="withheld">
        {lines.map(([name, why]) => (
          <li>
            <b>{name}.</b> {why}
          </li>
        ))}
        {legend && <li>{legend}</li>}
      </ul>
    </div>
  );
}
