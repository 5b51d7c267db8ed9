// Where an SDK departs from Sentry's protocol. Each row names the file of the SDK that it was read from.
import { type Loose, name, object } from './loose.ts';

export interface SdkHabits {
  /** Turns its exceptions into what the protocol asks for: the outermost last, and ids that make a tree from 0. */
  chain?(sent: Loose[]): Loose[];
  /**
   * When it calls an installed package in-app only because the team named that package: always, or in a stack in which
   * it calls another one a library.
   */
  choosesInApp?: 'always' | 'beside-libraries';
}

const mechanismOf = (entry: Loose | undefined): Loose => object(entry?.mechanism) ?? {};
const withMechanism = (entry: Loose, changes: Loose): Loose => ({
  ...entry,
  mechanism: { ...mechanismOf(entry), ...changes },
});
const isNumbered = (sent: Loose[]): boolean => sent.some((entry) => mechanismOf(entry).exception_id != null);

/** Matched against `name/version`, or against the platform of an event that names no SDK. Every row that matches counts. */
const SDKS: [RegExp, SdkHabits][] = [
  // sentry-dart, exception_group_event_processor.dart: the outermost comes first. With `groupExceptions` the order is
  // right, and each error that has a cause is called a group.
  [
    /^sentry\.dart/,
    {
      chain: (sent) =>
        isNumbered(sent)
          ? sent.map((entry) => withMechanism(entry, { is_exception_group: false }))
          : sent.toReversed(),
    },
  ],
  // sentry-react-native, integrations/nativelinkederrors.ts: causes are appended.
  [/^sentry\.javascript\.react-native/, { chain: (sent) => (isNumbered(sent) ? sent : sent.toReversed()) }],
  // sentry-go 0.28 to 0.35, `SetException` in interfaces.go: ids count up from the innermost, and each is called a group.
  [
    /^(?:sentry\.)?go\b/,
    {
      chain: (sent) =>
        mechanismOf(sent[0]).exception_id === 0 && mechanismOf(sent[0]).is_exception_group
          ? sent.map((entry) => withMechanism(entry, { exception_id: undefined }))
          : sent,
    },
  ],
  // sentry-python, `exceptions_from_error` in utils.py: a cause has the parent 0, and the id after its real parent's.
  // `set_in_app_in_frames` there leaves out installed packages. Early versions took all frames where none was the app's.
  [
    /^(?:sentry\.)?python\b/,
    {
      chain: (sent) =>
        sent.map((entry) => {
          const { source, parent_id, exception_id: id } = mechanismOf(entry);
          const isCause = source === '__cause__' || source === '__context__';
          return isCause && parent_id === 0 && typeof id === 'number'
            ? withMechanism(entry, { parent_id: id - 1 })
            : entry;
        }),
      choosesInApp: 'beside-libraries',
    },
  ],
  [/^sentry\.python[\w.]*\/[2-9]\./, { choosesInApp: 'always' }],
  // sentry-php, `isFrameInApp` in FrameBuilder.php: all is in-app that is not excluded, and frameworks exclude `vendor`.
  [/^(?:sentry\.)?php\b/, { choosesInApp: 'beside-libraries' }],
];

export function habitsOf({ sdk, platform }: Loose): SdkHabits {
  const { name: sdkName, version } = object(sdk) ?? {};
  const sender = name(sdkName) ? `${name(sdkName)}/${name(version)}` : (name(platform) ?? '');
  return Object.assign({}, ...SDKS.filter(([pattern]) => pattern.test(sender)).map(([, habits]) => habits));
}
