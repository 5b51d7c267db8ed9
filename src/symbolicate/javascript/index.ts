// Maps an event's generated JavaScript frames back to the source that people wrote.

import type { UnmappedReason } from '../../../essence/model/facts.ts';
import { isMinified } from '../../../essence/model/stack.ts';
import { releaseKey, withoutQuery } from '../../artifacts/urls.ts';
import { hexId } from '../../event/loose.ts';
import type { DebugImage, ErrorEvent, EventFrame } from '../../event/model.ts';
import { isLibraryPath } from '../../event/paths.ts';
import type { Scrubber } from '../../event/scrub/scrubber.ts';
import type { Symbolicator, Uploads } from '../symbolicator.ts';
import { locate } from './cache.ts';
import type { Original } from './source-map.ts';

/** A frame that an upload could map. */
interface Candidate {
  frame: EventFrame;
  url: string;
  line: number;
  debugId: string | null;
  caller: EventFrame | undefined;
}

const SCRIPT = /\.(?:[cm]?js|bundle|jsbundle)(?:[?#]|$)/;
const SERVED = /^(?!file:)[a-z][\w+.-]+:\/\//i;
/** The code that is built into the Hermes engine, for which nobody has a map. */
const HERMES_OWN = '/InternalBytecode.js';
/** Each script that is new costs queries, and a sender can name any number. */
const MOST_SCRIPTS = 64;

export const javascript: Symbolicator = { imageTypes: ['sourcemap'], symbolicate, awaitedBy };

/** Maps what it can, in place, and notes on other generated frames why not. Frames that are mapped already stay. */
async function symbolicate(event: ErrorEvent, images: DebugImage[], uploads: Uploads): Promise<void> {
  const candidates = candidatesOf(event, images);
  if (candidates.length === 0) return;
  const { context, projectId, revision, scrub } = uploads;
  const { release, dist } = event;

  const found = new Map<EventFrame | undefined, Original | UnmappedReason | null>();
  for (const { frame, url, line, debugId } of candidates) {
    if (revision === undefined || (debugId ?? release) === null) continue;
    const point = { line: line - 1, column: (frame.column ?? 1) - 1 };
    found.set(frame, await locate(context, revision, { projectId, url, debugId, release, dist }, point));
  }

  const minified = new Set(candidates.filter(({ frame }) => isMinified(frame)).map(({ url }) => url));
  for (const { frame, url, debugId, caller } of candidates) {
    const result = found.get(frame) ?? unknown(debugId, release);
    const call = found.get(caller);
    // A server's frame that shows its own readable source needs no map.
    const generated = debugId !== null || minified.has(url) || (SERVED.test(url) && !frame.source);
    if (typeof result === 'object')
      move(frame, result, typeof call === 'object' ? call?.callee : undefined, scrub);
    else if (generated || result === 'bad-map' || result === 'no-mapping') frame.unmapped = result;
  }

  // Browsers call every frame the app's. Once the app's own are mapped, a bundle without a map is someone else's.
  const frames = stacksOf(event).flat();
  const isOwnScript = ({ symbolicated, inApp, module, address }: EventFrame) =>
    symbolicated && inApp && !module && !address;
  if (frames.some(isOwnScript)) {
    for (const frame of frames) if (frame.unmapped) frame.inApp = false;
  }
}

function awaitedBy(event: ErrorEvent, images: DebugImage[]): string[] {
  const candidates = candidatesOf(event, images);
  if (candidates.length === 0) return [];
  const release = event.release === null ? [] : [releaseKey(event.release, event.dist ?? '')];
  return [...new Set(candidates.flatMap(({ debugId }) => debugId ?? [])), ...release];
}

function stacksOf({ exceptions, threads }: ErrorEvent): EventFrame[][] {
  return [...exceptions, ...threads].map(({ frames }) => frames);
}

function candidatesOf(event: ErrorEvent, images: DebugImage[]): Candidate[] {
  // Scrubbing may have changed a frame's query, so a debug id is also found without it.
  const paths = images.map(({ codeFile, debugId }) => [codeFile ?? '', debugId] as const);
  const debugIds = new Map([...paths.map(([path, id]) => [withoutQuery(path), id] as const), ...paths]);
  const scripts = new Set<string>();
  const candidates: Candidate[] = [];
  for (const frames of stacksOf(event)) {
    for (const [index, frame] of frames.entries()) {
      const { path: url, line } = frame;
      if (url === null || line === null || frame.symbolicated || frame.runtime) continue;
      if (url.endsWith(HERMES_OWN)) continue;
      const debugId =
        debugIds.size > 0 ? hexId(debugIds.get(url) ?? debugIds.get(withoutQuery(url)), 32) : null;
      if (debugId === null && (!SCRIPT.test(url) || isInstalled(url))) continue;
      if (scripts.size < MOST_SCRIPTS) scripts.add(url);
      if (scripts.has(url)) candidates.push({ frame, url, line, debugId, caller: frames[index + 1] });
    }
  }
  return candidates;
}

/** A package on a server's disk, or a browser's extension. A site's `/vendor/` folder is still its own to upload. */
function isInstalled(url: string): boolean {
  return !/^https?:/.test(url) && isLibraryPath(url);
}

function unknown(debugId: string | null, release: string | null): UnmappedReason {
  if (debugId !== null) return 'debug-id-unknown';
  return release === null ? 'no-identity' : 'url-unknown';
}

/** Nothing that the sender wrote stays in the frame but its locals, which are labelled apart. */
function move(frame: EventFrame, original: Original, calledAs: string | undefined, scrub: Scrubber): void {
  const { locals: _, unmapped: __, ...raw } = frame;
  const { file, line, column, source } = original;
  Object.assign(frame, {
    path: file,
    file,
    function: original.function === undefined ? (calledAs ?? null) : original.function,
    line,
    column,
    inApp: original.inApp && !isInstalled(raw.path ?? ''),
    module: undefined,
    package: undefined,
    source: source && {
      before: source.before.map(scrub.sourceLine),
      line: scrub.sourceLine(source.line),
      after: source.after.map(scrub.sourceLine),
    },
    verified: source && true,
    symbolicated: true,
    unmapped: undefined,
    raw,
  } satisfies EventFrame);
}
