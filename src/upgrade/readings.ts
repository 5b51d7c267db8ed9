// Formats 1 and 2 stored events without regard to which SDK sent them (src/event/sdks.ts), and did not keep its name. So
// the same failure is read in another way today. These are the ways in which a stored event may be read now.
import type { ErrorEvent } from '../event/model.ts';

type Chain = ErrorEvent['exceptions'];
type Thrown = Chain[number];

/** What Kotlin's coroutines and Reactor add to an exception as suppressed ones. */
const ANNOTATION = /^Diagnostic\w+Exception$|OnAssemblyException$/;
const INSTALLED = /(?:site-packages|dist-packages|vendor\/[^/]+)\/[^/]+\//;
const MOST_PACKAGES = 12;

const READINGS: ((event: ErrorEvent) => Thrown[][])[] = [
  // Dart's, React Native's and Go's chains, in either order
  ({ exceptions, platform }) => {
    const paths = exceptions.flatMap(({ frames }) => frames.map(({ path }) => path ?? ''));
    const applies = platform === 'go' || paths.some((path) => /^(?:package:|app:\/\/\/)/.test(path));
    if (!applies || exceptions.length < 2) return [];
    const isWrapper = ({ link }: Thrown): boolean => link?.as === 'wrapper';
    const chain = [...exceptions.filter(isWrapper).reverse(), ...exceptions.filter((one) => !isWrapper(one))];
    return [chain, chain.toReversed()].map((order) =>
      order.map((one, index) => ({ ...one, link: index ? { parent: index - 1, as: 'cause' } : undefined })),
    );
  },

  // Python's causes under a group
  ({ exceptions, platform }) =>
    platform === 'python' && exceptions.some(({ link }) => link?.as === 'member')
      ? [
          exceptions.map((one, index) =>
            one.link?.as === 'cause' && one.link.parent === 0
              ? { ...one, link: { parent: index - 1, as: 'cause' } }
              : one,
          ),
        ]
      : [],

  // Java's suppressed exceptions, which come before their parent's cause, or arose on closing a resource
  ({ exceptions, platform }) => {
    const isSuppressed = ({ link, type, frames }: Thrown, index: number): boolean =>
      link?.as === 'cause' &&
      (ANNOTATION.test(type ?? '') ||
        frames.some((frame) => frame.function === 'close') ||
        exceptions
          .slice(index + 1)
          .some((later) => later.link?.as === 'cause' && later.link.parent === link.parent));
    if (platform !== 'java' || !exceptions.some(isSuppressed)) return [];
    return [
      exceptions.map((one, index) =>
        one.link && isSuppressed(one, index) ? { ...one, link: { ...one.link, as: 'suppressed' } } : one,
      ),
    ];
  },

  // An installed package that the team named as its own
  ({ exceptions, platform }) => {
    if (platform !== 'python' && platform !== 'php') return [];
    const folders = exceptions[0].frames.flatMap(({ path }) => INSTALLED.exec(path ?? '') ?? []);
    return [...new Set(folders)].slice(0, MOST_PACKAGES).map((folder) =>
      exceptions.map((one) => ({
        ...one,
        frames: one.frames.map((frame) => (frame.path?.includes(folder) ? { ...frame, inApp: true } : frame)),
      })),
    );
  },
];

/** `event` is refined. */
export function otherReadings(event: ErrorEvent): ErrorEvent[] {
  return READINGS.flatMap((read) => read(event)).map((exceptions) => ({
    ...event,
    exceptions: exceptions as Chain,
  }));
}
