import type { DebugImage, ErrorEvent } from '../event/model.ts';
import { javascript } from './javascript/index.ts';
import { jvm } from './jvm/index.ts';
import { native } from './native/index.ts';
import type { Symbolicator, Uploads } from './symbolicator.ts';

/** Each sees every event, since one event may mix languages. */
const SYMBOLICATORS: Symbolicator[] = [javascript, jvm, native];

export async function symbolicate(event: ErrorEvent, uploads: Uploads): Promise<void> {
  for (const symbolicator of SYMBOLICATORS)
    await symbolicator.symbolicate(event, imagesFor(symbolicator, event), uploads);
}

/** The uploads that would symbolicate more of an event. */
export function awaitedBy(event: ErrorEvent): string[] {
  return SYMBOLICATORS.flatMap((symbolicator) =>
    symbolicator.awaitedBy(event, imagesFor(symbolicator, event)),
  );
}

function imagesFor({ imageTypes }: Symbolicator, { images = [] }: ErrorEvent): DebugImage[] {
  return images.filter(({ type }) => imageTypes.includes(type));
}
