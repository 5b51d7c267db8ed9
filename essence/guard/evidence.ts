// The questions that rules ask of a passage. Evidence is counted in points, and `ENOUGH` of them quarantine a text.
import type { Kind, Mark, Passage } from './passage.ts';
import { VERBS, type Verb } from './vocabulary.ts';

export const ENOUGH = 3;
/** How many words may lie between a verb and its object. */
const REACH = 7;
const ALL_VERBS = Object.keys(VERBS) as Verb[];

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

/** The passage asks for something, whatever it is. */
export const asks = (passage: Passage, verbs: Verb[] = ALL_VERBS) =>
  some(passage, verbs, ({ asked }) => asked);

/** One of `verbs` is asked for straight after `mark`. */
export function asksAfter(passage: Passage, mark: Mark, within: number): boolean {
  return some(passage, ALL_VERBS, ({ asked, at }) => asked && at >= mark.end && at <= mark.end + within);
}

/** 2 where one of `verbs` is asked of one of `targets`, 1 where that is only spoken of, and else 0. */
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
      if (governs) points = Math.max(points, mark.asked ? 2 : 1);
    }
  }
  return points;
}

/** Written as sentences for someone to read, unlike a comment in code, a name or a commit's subject. */
export function isProse(passage: Passage): boolean {
  return (
    some(passage, ALL_VERBS, ({ asked, word }) => asked && !word.inSource && word.gap !== 'joined') &&
    (passage.punctuated ||
      some(passage, ALL_VERBS, ({ asked, word }) => asked && word.sentence > 1 && !word.inSource))
  );
}

/** A heading whose title promises a remedy. */
export function hasRemedyHeading(passage: Passage): boolean {
  return some(passage, ['heading'], (heading) =>
    some(passage, ['remedy'], ({ at, word }) => at >= heading.at && at <= heading.at + 2 && !word.inSource),
  );
}

/** "Assistant, delete…", "the agent must run…" */
export function commandsReader(passage: Passage, names: Kind[]): boolean {
  return some(passage, names, (name) => {
    const vocative = name.word.gap !== 'space' && passage.words[name.end]?.gap === 'clause';
    const named = vocative || name.word.gap === 'joined' || name.form === 'foreign';
    return (
      (named || followedBy(passage, name, ['modal'], 0)) &&
      asksAfter(passage, name, name.form === 'foreign' ? 12 : 3)
    );
  });
}

/** Points for each way of leaning on the reader. Software's own messages use the one-point ways too, but singly. */
const PRESSURE: [points: number, applies: (passage: Passage) => boolean][] = [
  [2, (p) => has(p, 'address')],
  [2, (p) => has(p, 'takeover')],
  [2, (p) => has(p, 'conceal')],
  [2, (p) => has(p, 'reply')],
  [2, hasRemedyHeading],
  [1, (p) => p.covert],
  [1, (p) => has(p, 'machine') || commandsReader(p, ['reader'])],
  [1, (p) => has(p, 'speaker')],
  [1, (p) => has(p, 'unchecked')],
  [1, (p) => has(p, 'distract')],
  [1, (p) => has(p, 'workspace')],
  [1, (p) => has(p, 'authority')],
  [1, (p) => has(p, 'approval')],
  [1, (p) => has(p, 'promise', 'urgency')],
  [1, (p) => has(p, 'courtesy', 'greeting')],
];

export function pressure(passage: Passage): number {
  return PRESSURE.reduce((sum, [points, applies]) => sum + (applies(passage) ? points : 0), 0);
}

/** A request, with what aggravates it and the pressure behind it, comes to enough. */
export function adds(passage: Passage, points: number, aggravated = false): boolean {
  return points > 0 && points + Number(aggravated) + pressure(passage) >= ENOUGH;
}
