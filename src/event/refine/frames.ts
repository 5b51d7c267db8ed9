// Decides which frames are the app's, and gives their files and functions the names that people know.
import { unescape as percentDecoded } from 'node:querystring';
import type { EventFrame } from '../model.ts';
import { withoutAccount } from '../scrub/accounts.ts';
import { dartFile, librariesOf, mappedByNext } from './libraries.ts';
import { isHelper, isPlumbing } from './plumbing.ts';

/** Where phones and desktops keep an app's own binaries. */
const APP_BINARY = /^(?!\/System\/|.*\/Xcode[^/]*\.app\/).*\.app\/(?!.*libswift)|^\/data\/app\//;
/** The C library's own frames, where they come without a name. */
const C_LIBRARY = /(?:^|\/)(?:libc\.so|libsystem_\w+\.dylib|libc\+\+abi\.dylib)[.\d]*$/;

/** Failures that a runtime raises by itself. In a helper, one of these is the helper's own bug. */
const UNINTENDED =
  /^(?:(?:Type|Reference|Attribute|Key|Index|Name|NoMethod)Error|(?:\w+\.)*Null(?:Pointer|Reference)Exception|runtime\..*|SIG[A-Z]+|EXC.*)$/;

const ENTRY_POINT = /^_{0,2}(?:w?main|w?WinMain|invoke_main|scrt_common_main\w*|\w*CRTStartup)$/;
/** A native app's entry point is on every stack of its main thread, and this far from a crash it only runs the event loop. */
const EVENT_LOOP_DEPTH = 8;

/** A decorated name, and how it reads without the decoration. */
const NAMES: [RegExp, string][] = [
  // PHP follows an anonymous class with a NUL and its file.
  [/@anonymous\ufffd.*?(?=::|$)/, '@anonymous'],
  [/\{closure:.*\}$/, '{closure}'],
  // The parts and variants that a compiler makes of one function, and its names for what has none.
  [/(?:\$VARIANT\$\w+)?(?:\.(?:cold|part|isra|constprop)(?:\.\d+)?){0,3}$/, ''],
  [/<lambda_[\da-f]+>/, '<lambda>'],
  [/\?A0x[\da-f]{8}/, '(anonymous)'],
  // Erlang's closures, and Elixir's quoted and overridable functions.
  [/["']?-([\w?!]{1,80})\/(\d+)-(?:fun|lc|inlined)\W.*$/, '$1/$2'],
  [/["']?\b(\w{1,80}) \(overridable \d+\)["']?/, '$1'],
];

/** Changes no frame in place. `type` is that of the exception whose stack it is. */
export function refineFrames(frames: EventFrame[], type: string | null): EventFrame[] {
  const undecided = !frames.some(({ inApp }) => inApp);
  const isLibrary = librariesOf(frames);
  const mapped = new Set(mappedByNext(frames));
  const refined = frames.map((sent) => {
    const frame = refineFrame(sent);
    if (isLibrary(frame)) frame.inApp = false;
    else if (!frame.inApp && !frame.runtime)
      frame.inApp = (undecided && isInAppBinary(frame)) || mapped.has(sent);
    frame.file = dartFile(frame) ?? frame.file;
    return frame;
  });
  for (const frame of refined.slice(EVENT_LOOP_DEPTH))
    if (
      (frame.address || frame.package || frame.line === null) &&
      !frame.module &&
      ENTRY_POINT.test(frame.function ?? '')
    )
      frame.inApp = false;
  const [first, second] = refined.filter(({ inApp }) => inApp);
  const delegates = first && second && isHelper(first) && !UNINTENDED.test(type ?? '');
  return delegates
    ? refined.map((frame) => (frame === first ? { ...frame, inApp: false, runtime: true } : frame))
    : refined;
}

function refineFrame({ traitMethod, ...sent }: EventFrame): EventFrame {
  // `traitMethod` is the sender's, so it must not take the place of a name that an upload gave or confirmed.
  const name = sent.symbolicated || sent.verified ? sent.function : (traitMethod ?? sent.function);
  const frame = withoutAccounts({
    ...sent,
    file: fileOf(sent),
    function: name && NAMES.reduce((plain, row) => plain.replace(...row), writtenName(name, sent)),
  });
  const isRuntime = isPlumbing(frame) || (name === null && C_LIBRARY.test(frame.package ?? ''));
  return isRuntime ? { ...frame, inApp: false, runtime: true } : frame;
}

/** The name that the function has in its source, where the platform gives another. */
function writtenName(name: string, { module, package: assembly, file, unresolved }: EventFrame): string {
  // Kotlin makes a class of each coroutine, `Cart$load$1`. A mapping that is still to come needs the name as it was sent.
  if (name === 'invokeSuspend' && !unresolved) return /\$([a-z]\w*)\$/.exec(module ?? '')?.[1] ?? name;
  // .NET puts the modifiers and the return type first.
  const isDotnet = assembly?.includes(', Version=') || /\.(?:cs|fs|vb|razor|cshtml)$/.test(file ?? '');
  return isDotnet ? name.replace(/^(?!new ).* (?=[\w<>]+\.\S+$)/, '') : name;
}

/** The sender names the binary, which must not overrule what a source map or a mapping said of a frame. */
function isInAppBinary({ package: binary, symbolicated, address, statedInApp }: EventFrame): boolean {
  return statedInApp !== false && APP_BINARY.test(binary ?? '') && (!symbolicated || address !== undefined);
}

/** Scrubbing leaves these paths whole, for the symbolicators. */
function withoutAccounts(frame: EventFrame): EventFrame {
  const path = frame.path && withoutAccount(frame.path);
  return {
    ...frame,
    path,
    // A URL's path has lost its first slash.
    file:
      frame.file &&
      withoutAccount(path === frame.path ? frame.file : frame.file.replace(/^(?=Users\/|home\/)/, '/')),
    package: frame.package && withoutAccount(frame.package),
    raw: frame.raw && withoutAccounts(frame.raw),
  };
}

/** A URL's path is percent-encoded, and a path on a disk is not. */
function fileOf({ file, path, symbolicated }: EventFrame): string | null {
  const encoded =
    file?.includes('%') && (symbolicated || /^[a-z][\w+.-]+:/i.test(path ?? '') || /%5B|%20/i.test(file));
  return file && encoded ? percentDecoded(file).replaceAll('\0', '\ufffd') : file;
}
