import type { EventFacts } from '../model/facts.ts';
import type { Check } from '../model/scene.ts';
import { own, type Safe } from '../trust/safe.ts';
import type { Known } from './reading.ts';

/** Each says why the stack cannot be believed further, and what mends that. */
const CHECKS: Record<Check, Safe> = {
  release: own`The stack matches the release's code.`,
  upload: own`The stack matches the uploaded source.`,
  head: own`The place exists at the repository's head. Name releases by commit to compare with what ran.`,
  unfetched: own`The place exists at the repository's head. The release's commit is not fetched or merged yet.`,
  behind: own`The repository lacks the release's commit, so the stack is not checked. The doctor command says why.`,
  misnamed: own`The source has this line, but not the function that the event names.`,
  moved: own`The repository's head has the file but not the line. Name releases by commit, and fetch them.`,
  contradicted: own`The release's code has another line there, so the event may be forged.`,
  absent: own`The source has no such file. If it is generated, upload its source map.`,
  compiled: own`The file is compiled. Upload its source map or debug file to see the line.`,
  library: own`It failed in a library, with none of the project's code on the stack.`,
  test: own`It failed in a test or a fixture, which is not quoted.`,
  unreadable: own`The repository cannot be read just now. The doctor command says why.`,
  'no-source': own`Give the project a repository (--repo) or upload source maps to see more.`,
  'no-stack': own`There is no stack to check.`,
};

/** The line of the text form that says how to read a mask, and how far the stack can be believed. */
export function legend({ vouched, scene }: EventFacts, { indexing }: Known): Safe {
  if (vouched) return own`Strict view: a person vouched for this event.`;
  const check = indexing
    ? own`The source is being indexed, so ask again to see more.`
    : CHECKS[scene?.check ?? 'no-source'];
  return own`Strict view: other text shows as a size or shape. ${check}`;
}
