import type { Context } from '../context.ts';
import type { DebugImage, ErrorEvent } from '../event/model.ts';
import type { Scrubber } from '../event/scrub/scrubber.ts';

/** A project's uploads, as of one revision. */
export interface Uploads {
  context: Context;
  projectId: number;
  /** Left out for a project that never had one, whose events then cost no query. */
  revision: number | undefined;
  scrub: Scrubber;
}

/** Turns one kind of generated frame back into source. It is given only the event's images of its own types. */
export interface Symbolicator {
  /** The `type`s of Sentry's debug images that it reads. */
  imageTypes: string[];
  /** Resolves what it can, in place, and keeps each frame's `locals` as they are. It runs again after an upload, so it leaves alone what it has resolved. */
  symbolicate(event: ErrorEvent, images: DebugImage[], uploads: Uploads): Promise<void>;
  /** The debug ids, as 32 hex digits, or the release keys whose upload would resolve more. Such an upload regroups the issue. */
  awaitedBy(event: ErrorEvent, images: DebugImage[]): string[];
}
