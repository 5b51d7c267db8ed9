import type { EventFacts, Exception, Frame } from './facts.ts';

type Ownership = Pick<Frame, 'inApp' | 'runtime'>;

/** The innermost in-app frame, or the innermost that says anything where none is in-app. */
export function faultFrame<F extends Ownership>({ frames }: { frames: F[] }): F | undefined {
  return frames.find((frame) => frame.inApp) ?? frames.find((frame) => !frame.runtime) ?? frames[0];
}

export function countFrames(frames: Frame[]): number {
  return frames.reduce((count, { folded = 1 }) => count + folded, 0);
}

/** The `count` frames most worth showing, in the stack's order: the fault, then the app's, then the rest. */
export function pickFrames<F extends Ownership>(
  exception: { frames: F[] },
  count: number,
  inAppOnly: boolean,
): F[] {
  const fault = faultFrame(exception);
  if (!fault) return [];
  const { frames } = exception;
  const app = frames.filter((frame) => frame.inApp);
  // With no app frame at all, the libraries' frames are all that there is to go on.
  const libraries =
    inAppOnly && app.length > 0 ? [] : frames.filter((frame) => !frame.inApp && !frame.runtime);
  const picked = new Set([...new Set([fault, ...app, ...libraries])].slice(0, count));
  return frames.filter((frame) => picked.has(frame));
}

/**
 * What lies under the reported exception: the root of its chain of causes, or the members of the first group on
 * the way there. Empty without a chain.
 */
export function underlying<F extends Frame>({ exceptions }: EventFacts<F>): Exception<F>[] {
  let found: Exception<F>[] = [];
  for (let parent = 0; parent >= 0; ) {
    const members = exceptions.filter(({ link }) => link?.parent === parent && link.as === 'member');
    if (members.length > 0) return members;
    parent = exceptions.findIndex(({ link }) => link?.parent === parent && link.as === 'cause');
    const cause = exceptions[parent];
    if (cause) found = [cause];
  }
  return found;
}

/** Whether a frame points into generated JavaScript, where names and lines mean nothing to a reader. */
export function isMinified(frame: Frame): boolean {
  if (frame.symbolicated || !/\.([cm]?js|bundle|jsbundle)$/.test(frame.file ?? '')) return false;
  const farRight = (frame.column ?? 0) > 200 || frame.source?.line.includes('{snip}') === true;
  const shortName = /(^|\.)[\w$]{1,2}$/.test(frame.function ?? 'a');
  return farRight || (shortName && (frame.line ?? 0) <= 3 && (frame.column ?? 0) > 40 && !frame.source);
}
