// Frames that are on the stack without being at fault.
import type { EventFrame } from '../model.ts';

const anyOf = (...parts: string[]): RegExp => new RegExp(`^(?:${parts.join('|')})$`);

/** Functions of a runtime that only throw, panic or abort, and the handlers that report it. */
const RAISES = anyOf(
  // Objective-C and Swift
  String.raw`_{0,4}(?:exceptionPreprocess|objc_(?:exception_(?:re)?throw|terminate|fatalv?)|CFThrow\w+|forwarding(?:_prep_\d)?_{0,4}|CF_forwarding_prep_\d)`,
  String.raw`[-+]\[(?:NSException raise|NSAssertionHandler |.* doesNotRecognizeSelector:).*`,
  String.raw`_{0,4}(?:assertionFailure|fatalErrorMessage|swift_(?:willThrow|unexpectedError|errorInMain|abort\w+))(?:\(.*\))?|swift::fatalError\w*|Swift runtime failure: .*`,
  // C and C++
  String.raw`_{0,4}(?:GI_+)?(?:abort(?:_message|_with_\w+)?|g?raise|gsignal|tgkill|pthread_kill\w*|assert_(?:fail\w*|rtn)|w?assert2|stack_chk_fail|libc_(?:message\w*|fatal)|fortify_fail|purecall|sigtramp|restore_rt)`,
  String.raw`_{0,4}(?:cxa_(?:re)?throw|cxa_pure_virtual|CxxThrowException|Unwind_\w+|\w+_terminate_handler|dispatch_assert_queue\w*|invalid_parameter\w*|invoke_watson)`,
  String.raw`(?:std|__cxxabiv1|__gnu_cxx)::(?:__\w+::)?_{0,4}(?:(?:verbose_)?terminate\w*|throw_\w+|failed_throw)`,
  String.raw`Raise\w*Exception|(?:Rtl|Tpp)(?:Raise|Report)\w+|KiUserExceptionDispatch\w*|gpus(?:GenerateCrashLog|KillClient\w*)`,
  String.raw`(?:crashpad|google_breakpad|art::FaultManager|art::Runtime::Abort|android::base::LogMessage)\b.*`,
  // Rust and Go
  String.raw`(?:__rustc::)?_{0,4}rust_(?:begin_unwind|panic\w*|start_panic|end_short_backtrace)`,
  String.raw`(?:core|std)::(?:panicking|panic|sys(?:_common)?::backtrace)::.*|core::\w+::(?:unwrap|expect)_failed|(?:backtrace|anyhow)::.*`,
  String.raw`runtime\.(?:go[pP]anic\w*|panic\w*|sigpanic|throw)`,
  // Sentry's own SDKs
  String.raw`<?sentry(?:_\w+)?::.*|[-+]\[Sentry(?:SDK|Hub|Client|Crash|Thread|Stacktrace)\w* .*|sentrycrash\w+|sentry_(?:capture|handle|_)\w+|sentryWrapped`,
);

/** Memory, locks and containers. A crash in one of them is its caller's doing. */
const PRIMITIVES = anyOf(
  String.raw`_{0,4}(?:platform_)?(?:mem(?:cpy|move|set|cmp)|str(?:len|cmp|n?cpy))(?:_\w+)?|_{0,4}(?:free|[mc]alloc|realloc|syscall|dynamic_cast|pthread_\w+)`,
  String.raw`_{0,4}(?:malloc|szone|nanov2|tiny|je)_\w+|free_(?:tiny|small)\w*|operator (?:new|delete).*|OSAtomic\w+`,
  String.raw`Rtlp?(?:Free(?!Unicode)|Allocate|\w*CriticalSection|\w*WaitOnAddress)\w*`,
  String.raw`_{0,4}(?:objc_(?:msgSend|retain|release|autorelease)|swift_(?:retain|release|memcpy|\w+_boxed)|CF(?:Release|Retain)|block_(?:destroy|copy)_helper)[\w.]*`,
  '(?:std|boost)::.*|@callee_.*|thunk for .*|(?:.* deleting )?destructor.',
);

/** Classes that only throw or report, and those that a framework generates around the app's own. */
const PLUMBING_MODULE =
  /\$(?:HibernateProxy|ByteBuddy|MockitoMock)\$|\$\$(?:\w*(?:CGLIB|Guice)|Lambda|ExternalSynthetic|_jvst|_?javassist|_Weld)|_ClientProxy$|[a-z]_Subclass$|\$Proxy\d+$|Generated\w+Accessor\d+$|^Castle\.Proxies\.|^System\..*(?:ThrowHelper|ExceptionDispatchInfo)$|^kotlin\.jvm\.internal\.Intrinsics$|^io\.sentry\.(?:Sentry|Hub|Scopes)\w*$|^github\.com\/getsentry\//;

/** What old browsers, Dart and Hermes give as the file of code that has none, and the classes that Symfony and Doctrine write. */
const NO_FILE =
  /^(?:native|eval) code$|^<asynchronous suspension>$|\bInternalBytecode\.js$|\/var\/cache\/\w+\/Container\w+\/|\/__CG__\w+\.php$/;

/** Names that apps give to their own helpers. */
const THROWER = /(?:^|\.|::)(?:invariant|assert(?:Never)?|(?:throw|raise)_?(?:error|exception))$/i;
const REPORTER = /(?:^|\.|::)(?:capture|report|log|notify)_?(?:err(?:or)?|exception|message)(?:\(.*\))?$/i;

export function isPlumbing({ function: name, module, path, inApp, line, address }: EventFrame): boolean {
  if (PLUMBING_MODULE.test(module ?? '') || NO_FILE.test(path ?? '')) return true;
  if (name === null) return false;
  // An app may have its own `abort` or `free`, and then it has a line. A standard library is compiled into the app.
  if (inApp && line !== null) return /rust_|^(?:std|core|boost)::/.test(name) && isLowLevel(name);
  // Outside native code, a library's `abort` or `raise` is an ordinary method.
  return (line === null || address !== undefined || /::|Wrapped/.test(name)) && isLowLevel(name);
}

function isLowLevel(name: string): boolean {
  return RAISES.test(name) || PRIMITIVES.test(name);
}

export function isReporter(frame: EventFrame): boolean {
  return REPORTER.test(frame.function ?? '');
}

/** A function of the app's that fails or reports on its caller's behalf. */
export function isHelper(frame: EventFrame): boolean {
  return isReporter(frame) || THROWER.test(frame.function ?? '');
}
