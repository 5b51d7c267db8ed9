import { MOST, TOKEN_AIM, TOKEN_CEILING } from '../model/terms.ts';
import { CHARACTERS_PER_TOKEN, estimateTokens, priced } from './tokens.ts';

/** One step down: while the document costs more than `over`, `set` tightens its limits. */
export interface Rung<Limits> {
  over: number;
  step: string;
  set: Partial<Limits>;
}

export interface Rendered {
  text: string;
  tokens: number;
  /** The steps of the ladder that took something away. */
  dropped: string[];
}

/** Renders under ever tighter limits, and stops as soon as the document fits. `render` is told the cost to state. */
export function descend<Limits>(
  start: Limits,
  rungs: Rung<Limits>[],
  render: (limits: Limits, tokens: number) => string,
): Rendered {
  let limits = start;
  let draft = render(limits, TOKEN_CEILING);
  let cost: number | undefined;
  const dropped: string[] = [];

  for (const { over, step, set } of rungs) {
    // Estimating is the slow part, and a draft that is far too long needs none.
    if (draft.length <= over * CHARACTERS_PER_TOKEN) {
      cost ??= estimateTokens(draft);
      if (cost <= over) continue;
    }
    limits = { ...limits, ...set };
    const next = render(limits, TOKEN_CEILING);
    if (next === draft) continue;
    [draft, cost] = [next, undefined];
    dropped.push(step);
  }
  return { ...priced((tokens) => render(limits, tokens)), dropped };
}

/** The rungs that apply while a document costs more than `over`. */
export function whileOver<Limits>(over: number, steps: [string, Partial<Limits>][]): Rung<Limits>[] {
  return steps.map(([step, set]) => ({ over, step, set }));
}

/** What the JSON document starts with. Lengths are in characters. */
export const GENEROUS = {
  ...(MOST as Record<keyof typeof MOST, number>),
  handles: 5,
  unavailableHandles: true,
  libraryFrames: true,
  contextRadius: 2,
  valueLength: 300,
  causeLength: 160,
  nameLength: 160,
  failingLineLength: 400,
  cause: true,
  release: true,
  /** Whether the title and culprit may repeat names that the frames and the type also give. */
  namedTitle: true,
};

export type Limits = typeof GENEROUS;

/** One in-app frame with its source fixes more bugs than ten frames without, so the failing line goes last. */
export const LADDER: Rung<Limits>[] = [
  ...whileOver<Limits>(TOKEN_AIM, [
    ['drop unavailable handles', { unavailableHandles: false }],
    ['breadcrumbs to 5', { breadcrumbs: 5 }],
    ['context to ±1 line', { contextRadius: 1 }],
    ['suspect commits to 1', { suspects: 1 }],
    ['breadcrumbs to 3', { breadcrumbs: 3 }],
    ['similar issues to 1', { similar: 1 }],
    ['changes to 1', { changes: 1 }],
    ['drop frames that are not in-app', { libraryFrames: false }],
    ['breadcrumbs to 1', { breadcrumbs: 1 }],
    ['environments to 2', { environments: 2 }],
  ]),
  ...whileOver<Limits>(TOKEN_CEILING, [
    ['suspect commits to 0', { suspects: 0 }],
    ['frames to 3', { frames: 3 }],
    ['similar issues to 0', { similar: 0 }],
    ['changes to 0', { changes: 0 }],
    ['exception value to 160 characters', { valueLength: 160 }],
    ['context to the failing line', { contextRadius: 0 }],
    ['breadcrumbs to 0', { breadcrumbs: 0 }],
    ['frames to 2', { frames: 2 }],
    ['frames to 1', { frames: 1 }],
  ]),
];

/** For a document that is still too long after the ladder. The last step leaves a document that fits whatever the event held. */
export const CLAMP: Rung<Limits>[] = whileOver<Limits>(TOKEN_CEILING, [
  ['cause value to 60 characters', { causeLength: 60 }],
  ['environments to 1', { environments: 1 }],
  ['handles to 4', { handles: 4 }],
  ['exception value to 100 characters', { valueLength: 100 }],
  ['names to 80 characters', { nameLength: 80 }],
  ['handles to 3', { handles: 3 }],
  ['values to 50 characters', { valueLength: 50, causeLength: 30 }],
  ['handles to 2', { handles: 2 }],
  ['names to 40 characters', { nameLength: 40 }],
  ['values to 20 characters', { valueLength: 20, causeLength: 12 }],
  ['drop the cause', { cause: false }],
  ['drop the release and environments', { release: false, environments: 0 }],
  ['handles to 1', { handles: 1 }],
  ['names to 16 characters', { nameLength: 16, namedTitle: false }],
  ['drop all handles', { handles: 0 }],
  ['values and names to 8 characters', { valueLength: 8, nameLength: 8 }],
  ['failing line to 200 characters', { failingLineLength: 200 }],
  ['failing line to 100 characters', { failingLineLength: 100 }],
  ['failing line to 40 characters', { failingLineLength: 40 }],
  ['failing line to 8 characters', { failingLineLength: 8, valueLength: 3, nameLength: 3 }],
]);
