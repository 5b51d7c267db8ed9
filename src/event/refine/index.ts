// Finds the failure in an event. This follows symbolication, since it goes by the real names of types and functions.
import type { Data } from '../../../essence/model/facts.ts';
import { object, storable } from '../loose.ts';
import type { ErrorEvent } from '../model.ts';
import { withoutAccount } from '../scrub/accounts.ts';
import { refineFrames } from './frames.ts';
import { unwrap } from './wrappers.ts';

type Thrown = ErrorEvent['exceptions'][number];

/** The JavaScript SDK's message for a thrown or rejected value that is no `Error`. */
const KEYS_ONLY = /^(.{0,40}\bcaptured(?: as (?:exception|promise rejection))?) with keys: /;
const TELLING_KEY = /^(?:name|type|code|status(?:_?code|Text)?|message|msg|error|reason|title|detail)$/i;
const OBJECT_LENGTH = 500;

export const refineEvent = (event: ErrorEvent): ErrorEvent => findFailure(refineStacks(event));

/** The part that depends only on frames and types. */
export function refineStacks(event: ErrorEvent): ErrorEvent {
  return {
    ...event,
    exceptions: event.exceptions.map((exception) => ({
      ...exception,
      frames: refineFrames(exception.frames, exception.type),
    })) as ErrorEvent['exceptions'],
    threads: event.threads.map((thread) => ({ ...thread, frames: refineFrames(thread.frames, null) })),
    images: event.images?.map((image) => ({
      ...image,
      codeFile: image.codeFile && withoutAccount(image.codeFile),
    })),
  };
}

/** The part that reads messages. It changes no frame. */
export function findFailure(event: ErrorEvent): ErrorEvent {
  const [thrown, ...linked] = event.exceptions;
  const described = { ...thrown, ...describeObject(thrown.value, event.extra) };
  return { ...event, exceptions: unwrap([withComponent(described, linked), ...linked]) };
}

/** An error that React itself throws has none of the app's frames. The component that it was rendering is its place. */
function withComponent(thrown: Thrown, linked: Thrown[]): Thrown {
  const component = linked.find(({ link }) => link?.as === 'context')?.frames.find(({ inApp }) => inApp);
  if (!component || thrown.frames.some(({ inApp }) => inApp)) return thrown;
  return { ...thrown, frames: [...thrown.frames, component], placedByComponent: true };
}

/** Puts a thrown object's values in the place of its keys. */
function describeObject(message: string | null, extra: Data): { value: string; synthetic: true } | null {
  const [, start] = KEYS_ONLY.exec(message ?? '') ?? [];
  const fields = Object.entries(object(extra.__serialized__) ?? {});
  if (!start || fields.length === 0) return null;
  const telling = fields.filter(([key]) => TELLING_KEY.test(key));
  const shown = (telling.length > 0 ? telling : fields).sort(([a], [b]) => (a < b ? -1 : 1));
  return {
    value: storable(`${start}: ${JSON.stringify(Object.fromEntries(shown))}`, OBJECT_LENGTH),
    synthetic: true,
  };
}
