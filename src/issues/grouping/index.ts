import type { ErrorEvent } from '../../event/model.ts';
import type { Scrubber } from '../../event/scrub/scrubber.ts';
import { digest } from '../../store/blob.ts';
import { version1 } from './version-1.ts';
import { type Identity, version2 } from './version-2.ts';

/** What an event is matched to an issue by. A released version is never edited: a change is a new one. */
export interface GroupingKeys extends Identity {
  /** Of the whole identity, so that an event which is like an earlier one needs only a look-up. */
  hash: string;
  /** Only issues from before version 2 have such a hash. */
  version1: string | null;
}

/** Version 1 takes time in proportion to the product of these and the event's size. No real event is past them. */
const VERSION_1_LIMITS = { fingerprintParts: 16, fileName: 255 };

/** The text that version 1 hashes, where today's scrubbing would give it another hash. */
export type Version1Text = Pick<ErrorEvent, 'template' | 'fingerprint'> & { value: string | null };

/** Call it before the event is scrubbed. */
export function version1Text(
  { exceptions, template, fingerprint }: ErrorEvent,
  scrub: Scrubber,
): Version1Text {
  const [{ value }] = exceptions;
  return {
    value: value && scrub.forVersion1(value),
    template: template && scrub.forVersion1(template),
    fingerprint: fingerprint.slice(0, VERSION_1_LIMITS.fingerprintParts + 1).map(scrub.forVersion1),
  };
}

function withText(event: ErrorEvent, { value, ...text }: Version1Text): ErrorEvent {
  const [thrown, ...linked] = event.exceptions;
  return { ...event, ...text, exceptions: [{ ...thrown, value }, ...linked] };
}

/** Version 1 came before events were refined, and reads `unrefined`. */
export function groupingKeys(event: ErrorEvent, unrefined: ErrorEvent, text?: Version1Text): GroupingKeys {
  const old = text ? withText(unrefined, text) : unrefined;
  const identity = version2(event);
  return {
    ...identity,
    hash: `2:${digest(JSON.stringify(identity))}`,
    version1: suitsVersion1(old) ? `1:${digest(JSON.stringify(version1(old)))}` : null,
  };
}

function suitsVersion1({ fingerprint, exceptions }: ErrorEvent): boolean {
  const fits = (file: string): boolean => file.length - file.lastIndexOf('/') <= VERSION_1_LIMITS.fileName;
  return (
    fingerprint.length <= VERSION_1_LIMITS.fingerprintParts &&
    exceptions.every(({ frames }) => frames.every(({ file }) => fits(file ?? '')))
  );
}
