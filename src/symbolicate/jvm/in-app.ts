import type { EventFrame } from '../../event/model.ts';

const LIBRARY_CLASS =
  /^(?:javax?|jdk|sun|kotlinx?|scala|androidx?|dalvik|libcore|jakarta|okhttp3|okio|retrofit2|dagger|coil\d?|com\.(?:android|google|sun|fasterxml|squareup|bumptech|facebook)|org\.(?:apache|springframework|hibernate|eclipse|junit|chromium|koin|json)|io\.(?:netty|reactivex|grpc|ktor|flutter|sentry))\./;

/** Whether a class is the platform's, or that of a library which many apps use. */
export function isLibraryClass(className: string): boolean {
  return LIBRARY_CLASS.test(className);
}

const packageOf = (className: string): string => className.slice(0, className.lastIndexOf('.') + 1);

/**
 * Decides which of an event's JVM frames are the app's, now that their classes have their real names. The SDK's verdict
 * stands where it saw the real name. Otherwise the app is the package that the release names and those that the SDK
 * called its own, or, when no frame is in one of them, whatever is not a known library.
 */
export function decideInApp(frames: (EventFrame & { module: string })[], release: string | null): void {
  const isUsed = (start: string): boolean =>
    start.includes('.') && frames.some(({ module }) => module.startsWith(start));
  const [, id = ''] = /^([\w.]+)@/.exec(release ?? '') ?? [];
  // A build variant adds a word to the application's id, as in `com.shop.debug`, and none to its classes.
  const ofRelease = [`${id}.`, ...(id.split('.').length > 2 ? [packageOf(id)] : [])].find(isUsed) ?? [];
  const stated = frames.flatMap((frame) =>
    (frame.raw ?? frame).statedInApp ? packageOf((frame.raw ?? frame).module ?? '') : [],
  );
  const own = [...new Set(stated)].slice(0, 100).filter(isUsed).concat(ofRelease);

  for (const frame of frames) {
    const { module, statedInApp, runtime } = frame;
    const byName = own.length > 0 ? own.some((start) => module.startsWith(start)) : !isLibraryClass(module);
    frame.inApp = !runtime && (statedInApp ?? byName);
  }
}
