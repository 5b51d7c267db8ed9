// Turns the addresses of native frames into functions, files and lines.
import type { UnresolvedReason } from '../../../essence/model/facts.ts';
import { sourceName } from '../../artifacts/debug-files/lookup.ts';
import type { Artifact } from '../../artifacts/lookup.ts';
import { debugKey } from '../../event/addresses.ts';
import { storable } from '../../event/loose.ts';
import type { DebugImage, ErrorEvent, EventFrame, FrameAddress } from '../../event/model.ts';
import { displayPath, isLibraryPath } from '../../event/paths.ts';
import { bundledSource, MOST_SOURCES } from '../bundled-source.ts';
import { debugFiles, MOST_IMAGES } from '../debug-files.ts';
import type { Symbolicator, Uploads } from '../symbolicator.ts';
import { plainName } from './names.ts';
import { chooseFiles, locate } from './objects.ts';
import type { Location } from './symbolizer.ts';

type NativeFrame = EventFrame & { address: FrameAddress };

/** How many of an event's addresses are looked up. Its exceptions come before its threads. */
const MOST_ADDRESSES = 5000;

/** Headers and runtimes that a toolchain brings, and the folders that package managers build in. */
const TOOLCHAIN_PATH =
  /^\/usr\/(?:local\/)?(?:include|lib)|\/(?:sysroot|include\/c\+\+|Xcode[^/]*\.app|CommandLineTools|Microsoft Visual Studio|Windows Kits|vctools|Pods|Carthage|SourcePackages|third[_-]party|_deps|\.conan2?|vcpkg(?:_installed)?|sentry-native|packages\/flutter)\/|^(?:dart|org-dartlang-sdk|package:flutter)[:/]|<compiler-generated>/;
const TOOLCHAIN_FUNCTION = /^(?:std|core|alloc|__gnu_cxx|__cxxabiv1)::/;
const SYSTEM_IMAGE =
  /^\/(?:usr\/)?lib(?:32|64)?\/|^\/(?:System|system|apex|vendor)\/|^[a-z]:\\Windows\\|^lib(?:c|m|pthread|stdc\+\+|c\+\+|gcc_s|flutter)\.so/i;

export const native: Symbolicator = {
  imageTypes: ['elf', 'macho', 'pe', 'apple', 'symbolic'],
  symbolicate,
  awaitedBy,
};

async function symbolicate(event: ErrorEvent, images: DebugImage[], uploads: Uploads): Promise<void> {
  const byImage = framesByImage(event, images);
  if (byImage.size === 0) return;
  const uploaded = await debugFiles(uploads, [...byImage.keys()]);
  const filesOf = (debugId: string): Artifact[] => uploaded.filter(({ debug_id }) => debug_id === debugId);

  const resolved = new Map<EventFrame, EventFrame[]>();
  for (const [debugId, frames] of byImage) {
    const bare = frames.filter(isBare);
    const files = chooseFiles(filesOf(debugId));
    const located =
      typeof files === 'string'
        ? files
        : await locate(
            uploads.context,
            files,
            bare.map(({ address }) => address),
          );
    const hasLines =
      typeof files !== 'string' && (files.object.kind === 'object-with-lines' || files.pdb !== undefined);
    const isSystem = images.some(
      (image) => debugKey(image.debugId) === debugId && SYSTEM_IMAGE.test(image.codeFile ?? ''),
    );

    for (const [index, frame] of bare.entries()) {
      const locations = typeof located === 'string' ? [] : (located[index] ?? []);
      if (locations.some(({ path }) => path)) {
        resolved.set(
          frame,
          locations.map((location) => toFrame(frame, location, isSystem)),
        );
        continue;
      }
      // A symbol table gives a name and no line. Beside line tables, that is code which the toolchain linked in.
      const name = locations.at(-1)?.function;
      if (name) frame.function = storable(plainName(name), 1024);
      if (name && !hasLines) frame.inApp = frame.statedInApp ?? !(isSystem || TOOLCHAIN_FUNCTION.test(name));
      const reason: UnresolvedReason =
        typeof located === 'string' ? located : hasLines ? 'address-unknown' : 'debug-info-missing';
      frame.unresolved = name && hasLines ? undefined : { reason, debugId };
    }
  }
  for (const owner of [...event.exceptions, ...event.threads])
    owner.frames = owner.frames.flatMap((frame) => resolved.get(frame) ?? frame);

  for (const [debugId, frames] of framesByImage(event, images)) {
    for (const frame of lackingSource(frames)) {
      const found = await bundledSource(uploads, filesOf(debugId), frame.path ?? '', frame.line ?? 0);
      if (found) Object.assign(frame, { source: found.source, verified: true });
    }
  }
}

function awaitedBy(event: ErrorEvent, images: DebugImage[]): string[] {
  return [...framesByImage(event, images)]
    .filter(([, frames]) => frames.some(({ unresolved }) => unresolved) || lackingSource(frames).length > 0)
    .map(([debugId]) => debugId);
}

/** Some SDKs, such as Rust's, resolve their own frames. */
function isBare({ symbolicated, line }: EventFrame): boolean {
  return !symbolicated && line === null;
}

function lackingSource(frames: NativeFrame[]): NativeFrame[] {
  return frames
    .filter(({ symbolicated, inApp, line }) => symbolicated && inApp && line !== null)
    .slice(0, MOST_SOURCES)
    .filter(({ source }) => !source);
}

function framesByImage(
  { exceptions, threads }: ErrorEvent,
  images: DebugImage[],
): Map<string, NativeFrame[]> {
  const byImage = new Map<string, NativeFrame[]>();
  if (images.length === 0) return byImage;
  const debugIds = new Set(images.map(({ debugId }) => debugKey(debugId)));
  const frames = [...exceptions, ...threads].flatMap((owner) => owner.frames);
  for (const frame of frames
    .filter((frame): frame is NativeFrame => frame.address !== undefined)
    .slice(0, MOST_ADDRESSES)) {
    const { debugId } = frame.address;
    if (debugId === null || !debugIds.has(debugId)) continue;
    if (!byImage.get(debugId)?.push(frame) && byImage.size < MOST_IMAGES) byImage.set(debugId, [frame]);
  }
  return byImage;
}

/** Nothing that the sender wrote stays in the frame but its address. */
function toFrame({ address, statedInApp }: NativeFrame, location: Location, isSystem: boolean): EventFrame {
  const path = location.path && sourceName(location.path.replace(/^file:\/\//, ''));
  const name = location.function && storable(plainName(location.function), 1024);
  const isToolchain =
    !path || TOOLCHAIN_PATH.test(path) || isLibraryPath(path) || TOOLCHAIN_FUNCTION.test(name ?? '');
  return {
    path,
    file: path && displayPath(path),
    function: name,
    line: location.line,
    column: location.column,
    // An SDK judges a whole image, and a library's code may be inlined into it.
    inApp: !isToolchain && (statedInApp ?? !isSystem),
    symbolicated: true,
    address,
  };
}
