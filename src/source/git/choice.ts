// Decides which of the files that fit a frame's path is the frame's, by what is in them.
import { isMinified } from '../../../essence/model/stack.ts';
import type { EventFrame } from '../../event/model.ts';
import { isLibraryPath } from '../../event/paths.ts';
import { holdsFunction } from './functions.ts';
import { clearBest, type Fit } from './paths.ts';
import { findLine, type SourceFile } from './source.ts';
import type { TrackedFile } from './tree.ts';

export interface Choice {
  file: TrackedFile;
  /** Absent when the file is too large to read. */
  content: SourceFile | undefined;
  /** Where the file has the event's own line. */
  found?: number;
}

/** A monorepo has many a `src/index.ts`. */
const MAX_RIVALS = 24;

/** The fits worth reading. */
export function shortlist(frame: EventFrame, all: Fit<TrackedFile>[]): Fit<TrackedFile>[] {
  // A library shares base names with any app. It may still be the team's own, installed as a package.
  const fits = frame.inApp
    ? all
    : all.filter(({ depth, firm }) => depth > 1 || (firm && !isLibraryPath(frame.path ?? '')));
  const [best] = fits;
  if (best && frame.source && frame.line !== null) {
    const deepest = fits.filter(({ depth }) => depth === best.depth);
    // A file that the frame names in full wins, even when its line was since fixed and a copy elsewhere still has it.
    const rivals = best.whole && best.firm ? deepest : fits;
    if (deepest.length <= MAX_RIVALS) return rivals.slice(0, MAX_RIVALS);
  }
  const clear = clearBest(fits);
  return clear ? [clear] : [];
}

export function choose(
  frame: EventFrame,
  fits: Fit<TrackedFile>[],
  contents: Map<string, SourceFile>,
): Choice | undefined {
  const { source, line } = frame;
  const holders = fits.flatMap((fit) => {
    const content = contents.get(fit.file.blob);
    const place = content && source && line !== null ? findLine(content, source, line) : undefined;
    if (!place || (place.line !== line && !frame.inApp)) return [];
    return { ...fit, content, found: place.line, weight: place.agreeing + (place.line === line ? 0.5 : 0) };
  });
  if (holders.length > 0) {
    const deepest = holders.filter(({ depth }) => depth === holders[0]?.depth);
    const most = Math.max(...deepest.map(({ weight }) => weight));
    return clearBest(deepest.filter(({ weight }) => weight === most));
  }

  const best = clearBest(fits);
  if (!best) return undefined;
  const content = contents.get(best.file.blob);
  const accepted = (frame.inApp && best.firm) || (content && confirms(frame, best, content));
  return accepted ? { file: best.file, content } : undefined;
}

/** Whether a file that the path only hints at is the frame's, when the event has no line to show it. */
function confirms(frame: EventFrame, { file, covers, firm }: Fit<TrackedFile>, content: SourceFile): boolean {
  if (frame.source || isMinified(frame) || (frame.line ?? 0) > content.lines.length) return false;

  // Kotlin and Scala need not keep a package in its folders, but every JVM file declares it.
  if (/\.(?:java|kt|scala|groovy)$/.test(file.path) && frame.module?.includes('.')) {
    const declared = content.lines.flatMap((text) => /^package\s+([\w.]+)/.exec(text)?.[1] ?? []);
    return (covers && firm) || declared.join('.') === frame.module.replace(/\.[^.]*$/, '');
  }
  const own = frame.inApp || (covers && !isLibraryPath(frame.path ?? ''));
  return own && holdsFunction(frame.function, content);
}
