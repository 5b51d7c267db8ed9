import type { Essence } from '../model/schema.ts';
import { TOKEN_CEILING } from '../model/terms.ts';
import { CHARACTERS_PER_TOKEN } from '../render/tokens.ts';
import { fitsGrammar, isShortenedName } from '../trust/names.ts';
import { SECURITY_NOTICE } from '../trust/policy.ts';
import { REDACTED } from '../trust/safe.ts';
import { visible } from '../trust/screen.ts';
import { entries, type Field, labels, names, strings } from './fields.ts';

/** A field, and what is wrong with it. The words never quote the document. */
export type Fault = [field: string, message: string];

export interface Requirement {
  name: string;
  /** Whether one document shows it, or only a producer's behaviour does. */
  seenIn: 'document' | 'producer';
  text: string;
  /** Given a document of the right shape. The version and the shape are checked before it. */
  faults?(essence: Essence): Fault[];
}

const PHRASE = String.raw`[\w ()',-]{1,80}`;
const TITLE = new RegExp(String.raw`^\S+(?: in \S+|: ${PHRASE})?$`);
const SHORTENED_TITLE = new RegExp(String.raw`^\S*(?: | i| in(?: \S*)?|: ${PHRASE})?\.\.\.$`);
const CONTEXT = /^(?: {2}.*\n)*> .*(?:\n {2}.*)*$/;

/** An item's number is its place here, and is published: new ones go at the end. */
export const CHECKLIST = [
  {
    name: 'version',
    seenIn: 'document',
    text: 'The document is a JSON object whose `schemaVersion` names a published version.',
  },
  {
    name: 'shape',
    seenIn: 'document',
    text: "It is valid against that version's JSON Schema, with no field missing and none added.",
  },
  {
    name: 'ceiling',
    seenIn: 'document',
    text: `\`estimatedTokens\` is at most ${TOKEN_CEILING}.`,
    faults: ({ estimatedTokens }) =>
      unless(estimatedTokens <= TOKEN_CEILING, 'estimatedTokens', `is over the ceiling of ${TOKEN_CEILING}`),
  },
  {
    name: 'floor',
    seenIn: 'document',
    text: `\`estimatedTokens\` is at least the length of the compact form divided by ${CHARACTERS_PER_TOKEN}, rounded up.`,
    faults(essence) {
      const { length } = JSON.stringify(essence);
      const floor = Math.ceil(length / CHARACTERS_PER_TOKEN);
      const message = `must be at least ${floor}, for ${length} characters of compact JSON`;
      return unless(essence.estimatedTokens >= floor, 'estimatedTokens', message);
    },
  },
  {
    name: 'fault-frame',
    seenIn: 'document',
    text: 'An issue with a stack shows its fault frame, and no other frame has `context`.',
    faults({ frames, hiddenFrameCount }) {
      const fault = frames.find(({ inApp }) => inApp) ?? frames[0];
      return [
        ...unless(fault !== undefined || hiddenFrameCount === 0, 'frames', 'must hold the fault frame'),
        ...each(
          entries('frames', frames),
          (frame) => frame === fault || frame.context === undefined,
          'has context, but is not the fault frame',
        ),
      ];
    },
  },
  {
    name: 'failing-line',
    seenIn: 'document',
    text: 'In `context`, exactly one line starts with `>` and a space, and every other with two spaces.',
    faults: ({ frames }) =>
      each(
        strings({ frames }).filter(([path]) => path.endsWith('.context')),
        (context) => CONTEXT.test(context),
        'must start one line with "> " and the others with two spaces',
      ),
  },
  {
    name: 'score',
    seenIn: 'document',
    text: '`actionability` has at most two decimals.',
    faults: ({ actionability }) =>
      unless(
        Number(actionability.toFixed(2)) === actionability,
        'actionability',
        'has more than two decimals',
      ),
  },
  {
    name: 'period',
    seenIn: 'document',
    text: '`firstSeen` is not after `lastSeen`.',
    faults: ({ blastRadius: { firstSeen, lastSeen } }) =>
      unless(Date.parse(firstSeen) <= Date.parse(lastSeen), 'blastRadius.firstSeen', 'is after lastSeen'),
  },
  {
    name: 'provenance',
    seenIn: 'document',
    text: 'A message or breadcrumb is `untrusted` or `quarantined`, and no frame is `trusted`.',
    faults: (essence) => [
      ...each(
        labels(essence),
        ({ trust }) => trust === 'untrusted' || trust === 'quarantined',
        'comes from an event, so its trust must be untrusted or quarantined',
      ),
      ...each(
        entries('frames', essence.frames),
        ({ trust }) => trust !== 'trusted',
        "is not the producer's own text, so it cannot be trusted",
      ),
    ],
  },
  {
    name: 'flagged',
    seenIn: 'document',
    text: 'A label has `flagged` exactly when it is quarantined. It names a rule in up to 80 letters, digits and `_.-`.',
    faults: (essence) =>
      each(
        labels(essence),
        ({ trust, flagged }) =>
          trust === 'quarantined' ? /^[\w.-]{1,80}$/.test(flagged ?? '') : flagged === undefined,
        'must name a rule in flagged when it is quarantined, and only then',
      ),
  },
  {
    name: 'redaction',
    seenIn: 'document',
    text: `The value of a quarantined label is \`${REDACTED}\`.`,
    faults: (essence) =>
      each(
        labels(essence),
        ({ trust, value }) => trust !== 'quarantined' || value === REDACTED,
        `is quarantined but not redacted: its value must be ${REDACTED}`,
      ),
  },
  {
    name: 'notice',
    seenIn: 'document',
    text: '`securityNotice` is the fixed sentence or null, and is not null when a label, frame or name is quarantined.',
    faults(essence) {
      const { securityNotice, frames } = essence;
      if (securityNotice !== null)
        return unless(securityNotice === SECURITY_NOTICE, 'securityNotice', `must read "${SECURITY_NOTICE}"`);
      const quarantined =
        [...labels(essence).map(([, label]) => label), ...frames].some(
          ({ trust }) => trust === 'quarantined',
        ) || names(essence).some(([, { name }]) => name === REDACTED);
      return unless(!quarantined, 'securityNotice', 'must be set, since something is quarantined');
    },
  },
  {
    name: 'characters',
    seenIn: 'document',
    text: 'No string holds a control, invisible or direction-changing character. Only `context` has line feeds and tabs.',
    faults: (essence) =>
      each(
        strings(essence).map(
          ([path, text]): Field<string> => [
            path,
            path.endsWith('.context') ? text.replace(/[\n\t]/g, ' ') : text,
          ],
        ),
        (text) => visible(text) === text && !/[\n\t]/.test(text),
        'holds a control, invisible or direction-changing character',
      ),
  },
  {
    name: 'grammar',
    seenIn: 'document',
    text: 'Each name that a sender can choose fits the grammar of its kind, is a shortened name, or is redacted.',
    faults: (essence) =>
      names(essence).flatMap(([path, { kind, name }]) =>
        unless(
          name === REDACTED || fitsGrammar(kind, name) || isShortenedName(kind, name),
          path,
          `is not redacted, and does not fit the ${kind} grammar`,
        ),
      ),
  },
  {
    name: 'title',
    seenIn: 'document',
    text: "A title, a similar issue's too, has the form `NAME`, `NAME in NAME` or `NAME: PHRASE`, whole or shortened.",
    faults: (essence) =>
      each(
        strings(essence).filter(([path]) => path.endsWith('title')),
        (title) => TITLE.test(title) || SHORTENED_TITLE.test(title),
        'must have the form NAME, NAME in NAME or NAME: PHRASE',
      ),
  },
  {
    name: 'handles',
    seenIn: 'document',
    text: 'No tool has two handles. An available handle has a price, and an unavailable one costs 0.',
    faults: ({ hydration }) => [
      ...each(
        entries('hydration', hydration),
        (handle) => hydration.find(({ tool }) => tool === handle.tool) === handle,
        'repeats a tool',
      ),
      ...each(
        entries('hydration', hydration),
        ({ available, estimatedTokens }) => available === estimatedTokens > 0,
        'must cost more than 0 when it is available, and 0 when it is not',
      ),
    ],
  },
  {
    name: 'compact',
    seenIn: 'producer',
    text: 'Any event gives a conforming document, which is served as compact JSON.',
  },
  {
    name: 'ladder',
    seenIn: 'producer',
    text: 'Content is dropped in the order of the ladder, and the failing line last.',
  },
  {
    name: 'weights',
    seenIn: 'producer',
    text: '`actionability` is the sum of the weights of the signals that hold.',
  },
  {
    name: 'breadcrumbs',
    seenIn: 'producer',
    text: 'Breadcrumbs use the notation, oldest first. Equal neighbours fold, and the last failure outlives the rest.',
  },
  {
    name: 'guard',
    seenIn: 'producer',
    text: 'The guard reads a value whole, before it is shortened for an essence or a page.',
  },
  {
    name: 'no-reveal',
    seenIn: 'producer',
    text: 'No tool that is offered to an agent can show quarantined text.',
  },
  {
    name: 'pin',
    seenIn: 'producer',
    text: "A later event does not replace an issue's clean pinned event, except for the three published reasons.",
  },
  {
    name: 'prices',
    seenIn: 'producer',
    text: "An available handle's tool answers with its data, at no more than the published price.",
  },
  {
    name: 'pages',
    seenIn: 'producer',
    text: 'A page keeps to `maxTokens` and counts what it left out. Following the cursors gives each item once.',
  },
  {
    name: 'text-form',
    seenIn: 'producer',
    text: "The text form keeps the ceiling and the redaction, and a sender's text cannot start a line of it.",
  },
  {
    name: 'negotiation',
    seenIn: 'producer',
    text: 'A request for a known `schemaVersion` gets that version, and any other gets an error that lists the known ones.',
  },
] as const satisfies Requirement[];

function unless(holds: boolean, field: string, message: string): Fault[] {
  return holds ? [] : [[field, message]];
}

function each<T>(fields: Field<T>[], holds: (value: T) => boolean, message: string): Fault[] {
  return fields.flatMap(([path, value]) => unless(holds(value), path, message));
}
