import { isMinified } from '../../../essence/model/stack.ts';
import type { EventFrame } from '../../event/model.ts';
import type { Checkout } from './checkout.ts';
import { type Choice, choose, shortlist } from './choice.ts';
import { heldName } from './functions.ts';
import { readObjects } from './objects.ts';
import { fitsOf } from './paths.ts';
import type { Revision } from './revision.ts';
import { parseSource, showable, sourceAt } from './source.ts';
import { readTree } from './tree.ts';

/** A frame that was found in the repository. */
export interface Located {
  frame: EventFrame;
  /** Its file, from the checkout's folder. */
  path: string;
  /** Where its line stands at the revision. Null when the file no longer has it. */
  line: number | null;
  /** The file's text, unscrubbed. Empty when it is too large to read. */
  lines: string[];
}

/** Finds frames in the repository. The answer has each one that was found, by the frame as it was given. */
export async function locateFrames(
  checkout: Checkout,
  revision: Revision,
  frames: EventFrame[],
): Promise<Map<EventFrame, Located>> {
  const tree = await readTree(checkout, revision.sha);
  const searches = frames.map((frame) => ({
    frame,
    fits: shortlist(frame, fitsOf(frame, tree, checkout.prefix)),
  }));
  const blobs = searches.flatMap(({ fits }) => fits.map(({ file }) => file.blob));
  const contents = await readObjects(checkout, blobs, parseSource);

  const located = new Map<EventFrame, Located>();
  for (const { frame, fits } of searches) {
    const choice = choose(frame, fits, contents);
    if (choice?.content) choice.content = showable(choice.content, choice.file.path);
    if (choice)
      located.set(frame, {
        ...place(frame, choice, checkout.prefix, revision),
        lines: choice.content?.lines ?? [],
      });
  }
  return located;
}

function place(sent: EventFrame, choice: Choice, prefix: string, revision: Revision): Omit<Located, 'lines'> {
  const {
    content,
    file: { path },
  } = choice;
  const frame: EventFrame = { ...sent, file: prefix + path };
  const line = choice.found ?? (isTakenOnTrust(sent, revision) ? sent.line : null);
  const source = content && line !== null ? sourceAt(content, line) : undefined;
  if (!content || !source) return { frame, path, line: null };
  // A source map's own copy of the file is the one that was built.
  if (line !== sent.line || sent.verified) return { frame, path, line };

  // A name that an upload gave is the project's already.
  const name = sent.symbolicated
    ? sent.function
    : sent.function && heldName(sent.function, content, prefix + path);
  const confirmed = name === undefined ? {} : { function: name, verified: true as const };
  return { frame: { ...frame, source, ...confirmed }, path, line };
}

/** Whether a line's number can be trusted although its text was not matched. At the release's commit it can. */
function isTakenOnTrust(frame: EventFrame, { released }: Revision): boolean {
  if (isMinified(frame) || frame.unresolved) return false;
  return !frame.source || (released && !frame.verified);
}
