// Retraces JVM frames with ProGuard's and R8's mappings, and gives them source from JVM source bundles.
import { debugKey } from '../../event/addresses.ts';
import { storable } from '../../event/loose.ts';
import type { DebugImage, ErrorEvent, EventFrame } from '../../event/model.ts';
import { heldName } from '../../source/index.ts';
import { bundledSource, MOST_SOURCES } from '../bundled-source.ts';
import { debugFiles, MOST_IMAGES } from '../debug-files.ts';
import type { Symbolicator, Uploads } from '../symbolicator.ts';
import { decideInApp, isLibraryClass } from './in-app.ts';
import type { FindClasses } from './mapping.ts';
import { retraceMessages } from './messages.ts';
import { isUntouchedJvmFrame, retraceStacks, SOURCE_FILE } from './retrace.ts';
import { openMapping } from './stored-mapping.ts';

type JvmFrame = EventFrame & { module: string };

export const jvm: Symbolicator = { imageTypes: ['proguard', 'jvm'], symbolicate, awaitedBy };

async function symbolicate(event: ErrorEvent, images: DebugImage[], uploads: Uploads): Promise<void> {
  if (images.length === 0) return;
  for (const [debugId, image] of unapplied(images, 'proguard')) {
    const find = await openMapping(uploads.context.store.db, await debugFiles(uploads, [debugId]));
    if (!find) continue;
    await retrace(event, find);
    decideInApp(framesOf(event), event.release);
    for (const same of images)
      if (same.type === image.type && debugKey(same.debugId) === debugId) same.applied = true;
  }

  const [missing] = unapplied(images, 'proguard').keys();
  for (const frame of framesOf(event)) {
    const waits = missing && !frame.raw && !isLibraryClass(frame.module);
    frame.unresolved = waits ? { reason: 'mapping-missing', debugId: missing } : undefined;
  }
  await addSource(event, [...unapplied(images, 'jvm').keys()], uploads);
}

function awaitedBy(event: ErrorEvent, images: DebugImage[]): string[] {
  const bundles = images.length > 0 && lackingSource(event).length > 0 ? unapplied(images, 'jvm').keys() : [];
  return [...unapplied(images, 'proguard').keys(), ...bundles];
}

/** By the id that their files are found by. */
function unapplied(images: DebugImage[], type: string): Map<string, DebugImage> {
  const ofType = images.filter((image) => image.type === type).slice(0, MOST_IMAGES);
  return new Map(
    ofType.flatMap((image) => {
      const debugId = debugKey(image.debugId);
      return debugId && !image.applied ? [[debugId, image] as const] : [];
    }),
  );
}

function framesOf({ exceptions, threads }: ErrorEvent): JvmFrame[] {
  return [...exceptions, ...threads]
    .flatMap(({ frames }) => frames)
    .filter(
      (frame): frame is JvmFrame => frame.module !== undefined && isUntouchedJvmFrame(frame.raw ?? frame),
    );
}

async function retrace({ exceptions, threads }: ErrorEvent, find: FindClasses): Promise<void> {
  const classOf = ({ module, type }: ErrorEvent['exceptions'][number]): string =>
    [module, type].filter(Boolean).join('.');
  const types = await find('obfuscated', exceptions.map(classOf));
  const messages = await retraceMessages(
    exceptions.map(({ value }) => value),
    find,
  );
  for (const [index, exception] of exceptions.entries()) {
    exception.value = messages[index] ?? null;
    const mapped =
      exception.type === null || exception.symbolicated ? undefined : types.get(classOf(exception));
    if (!mapped) continue;
    const names = storable(mapped.original, 1024).split('.');
    Object.assign(exception, { type: names.pop(), module: names.join('.') || undefined, symbolicated: true });
  }

  const retraced = await retraceStacks(
    [
      ...exceptions.map((exception) => ({ frames: exception.frames, thrown: classOf(exception) })),
      ...threads.map(({ frames }) => ({ frames, thrown: null })),
    ],
    find,
  );
  for (const [index, owner] of [...exceptions, ...threads].entries()) owner.frames = retraced[index] ?? [];
}

/** A frame that waits for its mapping has lines that mean nothing yet. */
function lackingSource(event: ErrorEvent): JvmFrame[] {
  return framesOf(event)
    .filter(
      ({ module, line, unresolved, inApp }) =>
        line !== null && !unresolved && (inApp || !isLibraryClass(module)),
    )
    .slice(0, MOST_SOURCES)
    .filter(({ verified }) => !verified);
}

async function addSource(event: ErrorEvent, debugIds: string[], uploads: Uploads): Promise<void> {
  const bundles = await debugFiles(uploads, debugIds);
  if (bundles.length === 0) return;
  for (const frame of lackingSource(event)) {
    const folders = frame.module.split('.');
    const outermost = folders.pop()?.split('$')[0];
    const [, stem = outermost, kind = 'java'] = SOURCE_FILE.exec(frame.path ?? '') ?? [];
    const path = [...folders, stem].join('/');
    // A bundle gives every file the same extension.
    const found = await bundledSource(uploads, bundles, `~/${path}.jvm`, frame.line ?? 0);
    if (!found) continue;

    frame.file = `${path}.${kind}`;
    frame.source = found.source;
    // A name that no mapping gave is the sender's, unless the file holds it.
    const name = frame.symbolicated
      ? frame.function
      : frame.function && heldName(frame.function, found.file, frame.file);
    if (name !== undefined) Object.assign(frame, { function: name, verified: true });
  }
}
