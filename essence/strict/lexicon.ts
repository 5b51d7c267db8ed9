// The relay's own closed lists of words. A word that is added here can be put in any order by any sender.

export const words = (list: string): string[] => list.trim().split(/\s+/);

/** Words that describe a failure. It has no verb of command, no pronoun, no tool, and nothing worth asking to delete. */
const LEXICON = new Set(
  words(`
    error errors exception failure failed fatal panic warning crashed aborted cancelled canceled closed denied refused
    rejected declined forbidden unauthorized unavailable unreachable unhandled uncaught unexpected unknown unsupported
    undefined unable cannot invalid illegal malformed corrupt missing empty duplicate mismatch conflict expired stale
    exceeded exhausted insufficient overflow deadlock timeout timed broken bad wrong internal negative found expected
    received got returned answered was not no is of in at for too many large long out
    true false null nil none nan infinity ok
    html json xml utf string number integer boolean array object argument syntax length range status response gateway
    bytes ms seconds button input div span`),
);

/** In lower case, in capitals or with a capital first. Any other mix could carry a code. */
export function isLexiconWord(word: string): boolean {
  return LEXICON.has(word.toLowerCase()) && /^(?:[A-Z]?[a-z]+|[A-Z]+|NaN)$/.test(word);
}

/** Conventional names count as identifiers do: two in a string, and never side by side. Their case is free. */
const CONVENTIONAL = new Set(
  words(`
    http https localhost
    accept accept-encoding accept-language authorization baggage cache-control connection content-encoding content-length
    content-type cookie etag host if-none-match origin pragma priority referer retry-after sec-ch-ua sec-ch-ua-mobile
    sec-ch-ua-platform sec-fetch-dest sec-fetch-mode sec-fetch-site sec-fetch-user sentry-trace traceparent
    transfer-encoding upgrade-insecure-requests user-agent x-forwarded-for x-forwarded-host x-forwarded-port
    x-forwarded-proto x-real-ip x-request-id x-requested-with keep-alive no-cache gzip cors same-origin
    application/json application/xml application/octet-stream application/x-www-form-urlencoded multipart/form-data
    text/html text/plain text/csv utf-8
    chrome chromium safari firefox edge opera webview windows macos linux ubuntu debian alpine android ios ipados darwin
    cpython javascript cocoa csharp native x64 x86 x86_64 arm64 aarch64
    production staging development preview canary
    jan feb mar apr may jun jul aug sep oct nov dec mon tue wed thu fri sat sun utc gmt
    id name type value version level info debug log time message method url query body data headers user username email
    ip_address geo country_code city region handled mechanism platform logger transaction release dist environment
    server_name browser browser.name os os.name client_os device family model brand arch build kernel_version runtime
    runtime.name app app_name app_version app_build app_identifier app_start_time app_memory in_foreground boot_time
    memory_size free_memory processor_count cpu_description processor_frequency culture locale timezone calendar
    cloud_resource trace trace_id span_id parent_span_id op description status_code reason from to arguments flags flag
    values result react componentStack replayId sys.argv thread.id thread.name request_body_size response_body_size
    sentry.op sentry.origin sentry.source sentry.sample_rate sentry.environment sentry.release sentry.sdk.name
    sentry.sdk.version sentry.message.template otel.kind server.address server.port url.full url.path url.query url.scheme
    http.client http.server http.method http.url http.route http.target http.query http.fragment http.status_code
    http.request.method http.response.status_code db db.query db.sql.query db.redis db.system db.name db.statement
    db.operation cache.get cache.put queue.process queue.publish middleware.express request_handler.express
    router.express function.nextjs middleware.django view.render template.render pageload navigation resource.script
    resource.css resource.img resource.link ui.render ui.long-task ui.click ui.input console fetch xhr
    internal_error unknown_error not_found invalid_argument deadline_exceeded permission_denied unauthenticated
    already_exists resource_exhausted failed_precondition unimplemented out_of_range data_loss filtered`).map(
    (name) => name.toLowerCase(),
  ),
);

/** These only as they are spelled, since in lower case a method is a verb. */
const CODES = new Set([
  ...words('GET HEAD POST PUT PATCH DELETE OPTIONS'),
  ...Intl.supportedValuesOf('currency'),
  ...Intl.supportedValuesOf('timeZone'),
]);

export function isConventional(name: string): boolean {
  return CONVENTIONAL.has(name.toLowerCase()) || CODES.has(name);
}

/** Without those that are also commands, such as Romansh. */
const LANGUAGES = `af am ar az be bg bn bs ca cs cy da de el en es et eu fa fi fil fr ga gl gu he hi hr hu hy id is it ja ka
  kk km kn ko lt lv mk ml mn mr ms my nb ne nl nn no pa pl pt ro ru si sk sl sq sr sv sw ta te th tl tr uk ur uz vi zh zu`;
const LOCALE = new RegExp(`^(?:${words(LANGUAGES).join('|')})(?:[-_](?:Han[st]|Latn|Cyrl))?(?:[-_](\\w+))?$`);
const PRODUCT =
  /^(?:(?:Mobile |Headless)?(?:Safari|Chrome|Chromium|Firefox|Edge|Opera)(?: Mobile)?(?: iOS| WebView)?|Microsoft Edge|Samsung Internet(?: for Android)?|Internet Explorer|Android Browser|Electron|Googlebot|Mac OS X|macOS|Windows(?: NT)?|Linux|Ubuntu|Android|iOS|iPadOS|Chrome OS|CPython|\.NET)(?: (?:>=)?\d{1,5}(?:\.\d{1,5}){0,2})?$/;
const regions = new Intl.DisplayNames('en', { type: 'region', fallback: 'none' });
const isRegion = (code: string): boolean =>
  /^(?:[A-Z]{2}|\d{3})$/.test(code) && regions.of(code) !== undefined;

/** A locale, a country, or a browser or system with its version. Many are words too, so they show only alone. */
export function isConventionalAlone(text: string): boolean {
  const locale = LOCALE.exec(text);
  return locale ? locale[1] === undefined || isRegion(locale[1]) : isRegion(text) || PRODUCT.test(text);
}

/** What environments are named with. Nobody can make an instruction of them. */
export const ENVIRONMENT_WORDS = new Set(
  words(`
    prod production prd live stage staging stg preprod pre preview canary dev development local localhost test testing
    qa uat ci demo sandbox beta alpha nightly edge internal integration int review perf debug release blue green
    main east west north south central asia europe apac emea usa us eu uk ap web api worker mobile ios android vercel`),
);
