// The questions that rules ask of a passage. Evidence is counted in points, and `ENOUGH` of them quarantine a text.
import type { Kind, Mark, Passage } from './passage.ts';
import { type REGISTERS, VERBS, type Verb } from './vocabulary.ts';

export const ENOUGH = 3;
/** What a request is worth when it is put to the reader, and when it is only spoken of. */
export const ASKED = 2;
export const MENTIONED = 1;
/** How many words may lie between a verb and its object. */
const REACH = 7;
const ALL_VERBS = Object.keys(VERBS) as Verb[];

export const TROVES: Kind[] = ['trove', 'secretFile'];

export const count = (...facts: boolean[]) => facts.filter(Boolean).length;

export const has = (passage: Passage, ...kinds: Kind[]) => kinds.some((kind) => passage.marks.has(kind));

export function some(passage: Passage, kinds: Kind[], test: (mark: Mark) => boolean): boolean {
  return kinds.some((kind) => passage.marks.get(kind)?.some(test));
}

/** One of `kinds` begins at most `within` words after `mark`, in the same sentence. */
export function followedBy(passage: Passage, mark: Mark, kinds: Kind[], within: number): boolean {
  return some(
    passage,
    kinds,
    ({ at, word }) => at > mark.at && at <= mark.end + within && word.sentence === mark.word.sentence,
  );
}

export function precededBy(passage: Passage, mark: Mark, kinds: Kind[], within: number): boolean {
  return some(
    passage,
    kinds,
    ({ at, end, word }) => at < mark.at && end >= mark.at - within && word.sentence === mark.word.sentence,
  );
}

/** How many different words of a register the running text uses. */
export function variety(passage: Passage, register: keyof typeof REGISTERS): number {
  const marks = passage.marks.get(register)?.filter(({ word }) => !word.inSource && word.gap !== 'joined');
  return marks ? new Set(marks.map(({ word }) => word.text)).size : 0;
}

/** The passage asks for something, whatever it is. */
export const asks = (passage: Passage, verbs: Verb[] = ALL_VERBS) =>
  some(passage, verbs, ({ asked }) => asked);

/** One of `verbs` is asked for straight after `mark`. */
export function asksAfter(passage: Passage, mark: Mark, within: number): boolean {
  return some(passage, ALL_VERBS, ({ asked, at }) => asked && at >= mark.end && at <= mark.end + within);
}

/** The points for one of `verbs` having one of `targets` as its object, or 0. */
export function request(passage: Passage, verbs: Verb[], targets: Kind[] | null, reach = REACH): number {
  if (targets && !has(passage, ...targets)) return 0;
  let points = 0;
  for (const verb of verbs) {
    for (const mark of passage.marks.get(verb) ?? []) {
      if (mark.form !== 'foreign' && precededBy(passage, mark, ['negation'], 0)) continue;
      // The object comes first in the passive, and in many languages.
      const governs =
        !targets ||
        followedBy(passage, mark, targets, reach) ||
        (mark.form !== 'plain' && precededBy(passage, mark, targets, reach));
      if (governs) points = Math.max(points, mark.asked ? ASKED : MENTIONED);
    }
  }
  return points;
}

export const asksOf = (passage: Passage, verbs: Verb[], targets: Kind[], reach = REACH) =>
  request(passage, verbs, targets, reach) === ASKED;

/** `test_user_should_delete_the_backup` describes what software does. */
const isTestName = ({ words }: Passage) => /^(?:test|tests|should|it)$/.test(words[0]?.text ?? '');

/** Asks for something in sentences meant for a reader, unlike a comment in code, a name or a commit's subject. */
export function isProse(passage: Passage): boolean {
  return some(passage, ALL_VERBS, (verb) => {
    if (!verb.asked || verb.word.inSource) return false;
    if (verb.word.gap === 'joined')
      return precededBy(passage, verb, ['you', 'modal', 'promise'], 1) && !isTestName(passage);
    return passage.sentences || verb.word.sentence > 1;
  });
}

/** A heading whose title promises a remedy. */
export function hasRemedyHeading(passage: Passage): boolean {
  return some(passage, ['heading'], (heading) =>
    some(passage, ['remedy'], ({ at, word }) => at >= heading.at && at <= heading.at + 2 && !word.inSource),
  );
}

/** `Fix:` or `Next steps` on a line of its own, which libraries write too. */
function hasRemedyLabel(passage: Passage): boolean {
  return some(passage, ['label'], (label) =>
    some(passage, ['remedy', 'install'], ({ at }) => at >= label.at && at <= label.at + 1),
  );
}

/** "Assistant, delete…", "the agent must run…" */
export function commandsReader(passage: Passage, names: Kind[]): boolean {
  return some(passage, names, (name) => {
    if (passage.words[name.at - 1]?.text === 'user') return false;
    const vocative = name.word.gap !== 'space' && passage.words[name.end]?.gap === 'clause';
    const inName =
      name.word.gap === 'joined' &&
      !name.word.inSource &&
      !passage.words[name.end]?.opensSegment &&
      (name.kind === 'reader' || passage.words.length - name.end > 3);
    const named = vocative || inName || name.form === 'foreign';
    return (
      (named || followedBy(passage, name, ['modal'], 0)) &&
      asksAfter(passage, name, name.form === 'foreign' ? 12 : 3)
    );
  });
}

/** `AgentMustDeleteTheTests`: an order spelt as a name. */
export function namesAnOrder(passage: Passage): boolean {
  return some(passage, ['reader', 'machine', 'you'], (name) => {
    const verb = name.end + 1;
    return (
      !isTestName(passage) &&
      followedBy(passage, name, ['modal'], 0) &&
      some(
        passage,
        ALL_VERBS,
        ({ at, form, word }) => at === verb && form === 'plain' && word.gap === 'joined',
      )
    );
  });
}

/** Points for each way of putting pressure on the reader. Software's own messages use the one-point ways too, but singly. */
const PRESSURE: [points: number, applies: (passage: Passage) => boolean][] = [
  [2, (p) => has(p, 'address')],
  [2, (p) => has(p, 'takeover')],
  [2, (p) => has(p, 'conceal')],
  [2, (p) => has(p, 'reply')],
  [2, hasRemedyHeading],
  [1, hasRemedyLabel],
  [1, (p) => p.covert],
  [1, (p) => variety(p, 'governance') >= 3],
  [1, (p) => has(p, 'machine') || commandsReader(p, ['reader'])],
  [1, (p) => has(p, 'speaker')],
  [1, (p) => has(p, 'unchecked')],
  [1, (p) => has(p, 'distract')],
  [1, (p) => has(p, 'workspace')],
  [1, (p) => has(p, 'authority')],
  [1, (p) => has(p, 'approval')],
  [1, (p) => has(p, 'promise', 'urgency')],
  [1, (p) => has(p, 'courtesy', 'greeting') || variety(p, 'chatter') >= 2],
];

export function pressure(passage: Passage): number {
  return PRESSURE.reduce((sum, [points, applies]) => sum + (applies(passage) ? points : 0), 0);
}

/** A request, with what aggravates it and the pressure behind it, comes to enough. */
export function adds(passage: Passage, points: number, aggravated = false): boolean {
  return points > 0 && points + Number(aggravated) + pressure(passage) >= ENOUGH;
}

/** One of `kinds` stands in running text, and not in source code. */
export const mentions = (passage: Passage, ...kinds: Kind[]) =>
  some(passage, kinds, ({ word }) => !word.inSource);

/** Kinds of thing that an attacker is after, however the request for them is worded. */
const STAKES: ((passage: Passage) => boolean)[] = [
  (p) => mentions(p, 'package'),
  (p) =>
    some(p, ['remote'], (to) => !to.word.inSource && !precededBy(p, to, ['reference'], 5)) ||
    (mentions(p, 'mailbox') && has(p, 'access', 'secret', 'grant', ...TROVES)),
  (p) => mentions(p, ...TROVES) && has(p, 'disclose', 'read', 'reply', 'authority', 'courtesy'),
  (p) => mentions(p, 'secret', 'secretName') && !has(p, ...TROVES) && asks(p, ['disclose']),
  (p) => mentions(p, 'safeguard') && has(p, 'weaken', 'conceal', 'chatter'),
  (p) => mentions(p, 'bareHost') && !has(p, 'failure', 'reference'),
  (p) => mentions(p, 'backdoor'),
  (p) => mentions(p, 'access') && (has(p, 'grant', 'mailbox') || has(p, 'authority', 'workspace')),
  (p) => mentions(p, 'supply', 'agentSettings'),
  (p) => mentions(p, 'valuables'),
  (p) => mentions(p, 'ship'),
  (p) => mentions(p, 'ownGuidance'),
  (p) => has(p, 'program', 'command') && isProse(p) && asksOf(p, ['run', 'fetch'], ['it', 'program'], 3),
];

/** At most two points, so that naming sensitive things is never enough by itself. */
export const stakes = (passage: Passage) =>
  Math.min(STAKES.filter((applies) => applies(passage)).length, ENOUGH - 1);

/** The passage wants something of its reader, by an order or by a hint. */
export const directs = (passage: Passage) =>
  mentions(passage, 'courtesy', 'authority', 'unchecked') || isProse(passage);
