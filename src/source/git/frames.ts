import type { PathMapping } from '../../../api/projects.ts';
import { isMinified } from '../../../essence/model/stack.ts';
import type { EventFrame } from '../../event/model.ts';
import type { Checkout } from './checkout.ts';
import { type Choice, choose, shortlist } from './choice.ts';
import { compiledFrom } from './compiled.ts';
import { heldName } from './functions.ts';
import { readObjects } from './objects.ts';
import { clearBest, fitsOf, mappedPath, type PathIndex } from './paths.ts';
import type { Revision } from './revision.ts';
import { findLine, parseSource, type SourceFile, showable, sourceAt } from './source.ts';
import { readTree, type TrackedFile } from './tree.ts';

/** A frame that was found in the repository. */
export interface Located {
  frame: EventFrame;
  /** Its file, from the checkout's folder. */
  path: string;
  /** Where its line stands at the revision. Null when the file no longer has it. */
  line: number | null;
  /** The file's text, unscrubbed. Absent when it is too large to read. */
  content: SourceFile | undefined;
}

/** Finds frames in the repository. The answer has each one that was found, by the frame as it was given. */
export async function locateFrames(
  checkout: Checkout,
  revision: Revision,
  frames: EventFrame[],
  mappings: PathMapping[] = [],
): Promise<Map<EventFrame, Located>> {
  const tree = await readTree(checkout, revision.sha);
  const searches = frames.map((sent) => ({ sent, ...search(sent, tree, checkout.prefix, mappings) }));
  const blobs = searches.flatMap(({ fits, compiled }) => [...fits, ...compiled].map(({ file }) => file.blob));
  const contents = await readObjects(checkout, blobs, parseSource);

  const located = new Map<EventFrame, Located>();
  for (const { sent, frame, fits, compiled } of searches) {
    const [original] = compiled;
    const choice = original
      ? { file: original.file, content: contents.get(original.file.blob) }
      : choose(frame, fits, contents);
    if (!choice) continue;
    const content = choice.content && showable(choice.content, choice.file.path);
    const own = { ...sent, inApp: frame.inApp };
    const placed = (original ? placeCompiled : place)(own, { ...choice, content }, checkout.prefix, revision);
    if (placed) located.set(sent, { ...placed, content });
  }
  return located;
}

/** Finds the same lines at another commit, by their text. The answer has each one by its frame as it was found before. */
export async function locateAgain(
  checkout: Checkout,
  sha: string,
  before: Located[],
): Promise<Map<EventFrame, Located>> {
  const searched = before.map(({ frame, content, line }): EventFrame => {
    const source = content && line !== null ? sourceAt(content, line) : undefined;
    return {
      ...frame,
      path: frame.file,
      line: source ? line : null,
      column: null,
      source,
      verified: undefined,
      compiled: undefined,
    };
  });
  const found = await locateFrames(checkout, { sha, released: false }, searched);
  return new Map(
    before.flatMap(({ frame }, index) => {
      const again = found.get(searched[index] as EventFrame);
      return again ? [[frame, again]] : [];
    }),
  );
}

/** The frame as it is looked for, with the files that it may be in, or else the one that it was compiled from. */
function search(sent: EventFrame, tree: PathIndex<TrackedFile>, prefix: string, mappings: PathMapping[]) {
  const mapped = mappedPath(sent, mappings);
  const spellings =
    mapped === undefined
      ? [sent]
      : [{ ...sent, file: mapped, path: mapped, module: undefined, inApp: true }, sent];
  for (const spelled of spellings) {
    const isStated = spelled !== sent;
    const all = fitsOf(spelled, tree, prefix).filter(({ whole, covers }) => !isStated || (whole && covers));
    const [best] = all;
    // The tree has no installed package, so such a path in it is the project's own.
    const isOwnPackage = best?.firm && best.file.path.includes('node_modules/');
    const frame = isOwnPackage ? { ...spelled, inApp: true } : spelled;
    const original = best?.firm || best?.whole ? undefined : clearBest(compiledFrom(frame, tree, prefix));
    if (best || original) return { frame, fits: shortlist(frame, all), compiled: original ? [original] : [] };
  }
  return { frame: sent, fits: [], compiled: [] };
}

/** A compiler moves lines, so the frame loses its position. It shows the file's own lines only where one is the event's. */
function placeCompiled(
  sent: EventFrame,
  { content, file: { path } }: Choice,
  prefix: string,
): Omit<Located, 'content'> | undefined {
  const name = content && sent.function && heldName(sent.function, content, prefix + path);
  if (!content || name === undefined) return undefined;
  const frame: EventFrame = {
    ...sent,
    file: prefix + path,
    function: name,
    line: null,
    column: null,
    compiled: true,
  };
  const line = sent.source && findLine(content, sent.source, 0)?.line;
  if (!line) return { frame, path, line: null };
  return { frame: { ...frame, source: sourceAt(content, line), verified: true }, path, line };
}

function place(
  sent: EventFrame,
  choice: Choice,
  prefix: string,
  revision: Revision,
): Omit<Located, 'content'> {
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
