// Decides which frames are the app's, and gives their files and functions the names that people know.
import { unescape as percentDecoded } from 'node:querystring';
import type { EventFrame } from '../model.ts';
import { withoutAccount } from '../scrub/accounts.ts';
import { isHelper, isPlumbing } from './plumbing.ts';

const PUBLIC_CDN =
  /^(?:https?:)?\/\/(?:[\w-]+\.)*(?:jsdelivr\.net|unpkg\.com|cdnjs\.cloudflare\.com|(?:ajax|maps)\.googleapis\.com|gstatic\.com|code\.jquery\.com|bootstrapcdn\.com|aspnetcdn\.com|esm\.(?:sh|run)|skypack\.dev|jspm\.(?:io|dev)|sentry-cdn\.com|googletagmanager\.com|google-analytics\.com|googlesyndication\.com|connect\.facebook\.net|js\.stripe\.com|cdn\.(?:segment|tailwindcss)\.com|cdn\.datatables\.net|cdn\.plot\.ly|d3js\.org)\//;
/** Libraries that sites often serve themselves, under the names that they are published with. */
const LIBRARY_FILE =
  /\/(?:(?:react(?:-dom)?(?:-client)?|scheduler)\.(?:production|development)|jquery(?:-[\d.]{1,12})?|vue\.(?:runtime|global)[\w.-]{0,20}|zone)(?:\.min)?\.js(?:\?|$)/;
const DART_SDK =
  /^(?:dart:|org-dartlang-sdk:|package:(?:flutter(?:_web_plugins)?|sentry\w*)\/)|(?:^|\/)(?:dart-sdk\/lib|dart_sdk\.js|packages\/flutter\/(?:lib\/)?src)\b/;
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
  const refined = frames.map((frame) => refineFrame(frame, undecided));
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

function refineFrame({ traitMethod, ...sent }: EventFrame, undecided: boolean): EventFrame {
  // `traitMethod` is the sender's, so it must not take the place of a name that an upload gave or confirmed.
  const name = sent.symbolicated || sent.verified ? sent.function : (traitMethod ?? sent.function);
  const frame = withoutAccounts({
    ...sent,
    file: fileOf(sent),
    function: name && NAMES.reduce((plain, row) => plain.replace(...row), name),
  });
  const location = frame.path ?? '';
  if (isPlumbing(frame) || (name === null && C_LIBRARY.test(frame.package ?? '')))
    return { ...frame, inApp: false, runtime: true };
  if ([PUBLIC_CDN, LIBRARY_FILE, DART_SDK].some((library) => library.test(location))) frame.inApp = false;
  else if (undecided && !frame.runtime && frame.statedInApp !== false && isInAppBinary(frame))
    frame.inApp = true;
  return frame;
}

/** The sender names the binary, which must not overrule what a source map or a mapping said of a frame. */
function isInAppBinary({ package: binary, symbolicated, address }: EventFrame): boolean {
  return APP_BINARY.test(binary ?? '') && (!symbolicated || address !== undefined);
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
