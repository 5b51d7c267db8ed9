// Names that belong to no project. Many are also words, so each shows only in the fields that are meant for it.

export const words = (list: string): string[] => list.trim().split(/\s+/);
const oneOf = (list: string): ((text: string) => boolean) => {
  const all = new Set(words(list));
  return (text) => all.has(text);
};

/** In the order in which they are shown. */
export const CONVENTIONAL_KEYS = words(`
  id name version type level handled mechanism platform logger transaction release dist environment method url query body
  username email ip_address geo country_code server_name server_os browser browser.name os os.name client_os device
  family model arch kernel_version runtime runtime.name app app_name app_version app_build app_identifier
  app_start_time app_memory in_foreground boot_time memory_size free_memory processor_count cpu_description
  processor_frequency culture locale timezone currency cloud_resource trace trace_id span_id parent_span_id op status
  status_code react componentStack replayId sys.argv thread.id thread.name request_body_size response_body_size
  sentry.op sentry.origin sentry.source sentry.sample_rate sentry.environment sentry.release sentry.sdk.name
  sentry.sdk.version otel.kind service.name server.address server.port url.full url.path url.query url.scheme
  http.method http.url http.route http.target http.query http.fragment http.status_code http.request.method
  http.response.status_code db.system db.name db.statement db.operation
  accept accept-encoding accept-language authorization baggage cache-control content-encoding content-length
  content-type cookie etag host if-none-match origin pragma referer retry-after sec-ch-ua sec-ch-ua-mobile
  sec-ch-ua-platform sec-fetch-dest sec-fetch-mode sec-fetch-site sentry-trace traceparent transfer-encoding user-agent
  x-forwarded-for x-forwarded-host x-forwarded-port x-forwarded-proto x-real-ip x-request-id x-requested-with`);

const LANGUAGES = `af am ar az be bg bn bs ca cs cy da de el en es et eu fa fi fil fr ga gl gu he hi hr hu hy id is it ja ka
  kk km kn ko lt lv mk ml mn mr ms my nb ne nl nn no pa pl pt ro ru si sk sl sq sr sv sw ta te th tl tr uk ur uz vi zh zu`;
const LOCALE = new RegExp(`^(?:${words(LANGUAGES).join('|')})(?:[-_](?:Han[st]|Latn|Cyrl))?(?:[-_](\\w+))?$`);
const PRODUCT =
  /^(?:(?:Mobile |Headless)?(?:Safari|Chrome|Chromium|Firefox|Edge|Opera)(?: Mobile)?(?: iOS| WebView)?|Microsoft Edge|Samsung Internet(?: for Android)?|Internet Explorer|Android Browser|Electron|Googlebot|Mac OS X|macOS|Darwin|Windows(?: NT)?|Linux|Ubuntu|Debian|Alpine|Android|iOS|iPadOS|Chrome OS|CPython|\.NET)(?: (?:>=)?\d{1,5}(?:\.\d{1,5}){0,2})?$/;
const regions = new Intl.DisplayNames('en', { type: 'region', fallback: 'none' });
const isRegion = (code: string): boolean =>
  /^(?:[A-Z]{2}|\d{3})$/.test(code) && regions.of(code) !== undefined;

function isLocale(text: string): boolean {
  const locale = LOCALE.exec(text);
  return locale !== null && (locale[1] === undefined || isRegion(locale[1]));
}

/** The keys of some fields, and what may stand in them. */
const FIELDS: [key: RegExp, holds: (value: string) => boolean][] = [
  [/method$/i, oneOf('GET HEAD POST PUT PATCH DELETE OPTIONS')],
  [/^(?:browser|os|(?:client|server)_os|runtime)(?:\.name)?$|^name$/, (value) => PRODUCT.test(value)],
  [
    /^(?:platform|runtime(?:\.name)?)$/,
    oneOf('javascript node python ruby php java go csharp cocoa native elixir'),
  ],
  [/^arch$/, oneOf('x64 x86 x86_64 arm64 aarch64')],
  [/^level$/, oneOf('debug info warning error fatal')],
  [/^handled$/, oneOf('yes no')],
  [/(?:locale|lang|language)$/i, isLocale],
  [/(?:country|country_?code|region)$/i, isRegion],
  [/currency(?:_?code)?$/i, oneOf(Intl.supportedValuesOf('currency').join(' '))],
  [/(?:time_?zone|^tz)$/i, oneOf(`UTC ${Intl.supportedValuesOf('timeZone').join(' ')}`)],
  [/^db\.system$/, oneOf('postgresql mysql mariadb sqlite mssql redis mongodb')],
  [
    /^(?:content-type|accept)$/i,
    (value) =>
      /^(?:application\/(?:json|xml|octet-stream|x-www-form-urlencoded)|multipart\/form-data|text\/(?:html|plain|csv|xml))(?:; ?charset=(?:utf|UTF)-8)?$/.test(
        value,
      ),
  ],
  [
    /^(?:sentry\.)?op$/,
    oneOf(`http http.client http.server db db.query db.sql.query db.redis cache.get cache.put queue.process
      queue.publish middleware.express request_handler.express router.express function function.nextjs
      middleware.django view.render template.render pageload navigation resource.script resource.css resource.img
      resource.link ui.render ui.long-task ui.action.click rpc graphql`),
  ],
  [
    /^status$/,
    oneOf(`ok error cancelled aborted unavailable unknown internal_error unknown_error not_found invalid_argument
      deadline_exceeded permission_denied unauthenticated already_exists resource_exhausted failed_precondition
      unimplemented out_of_range data_loss`),
  ],
];

export function isConventional(key: string, value: string): boolean {
  return FIELDS.some(([field, holds]) => field.test(key) && holds(value));
}

/** How languages and SDKs write a value that is no string. */
export const isLiteralValue =
  oneOf(`undefined null nil None NULL true false True False NaN nan Infinity -Infinity
  [Filtered] [undefined] [NaN] [Object] [Array] [Function]`);

/** What messages call the type of a value. */
export const isPrimitiveType =
  oneOf(`string number boolean bigint symbol object array function str bytes int integer
  float bool dict tuple list void numeric uuid timestamp jsonb`);

export const isElement = oneOf('a button input select textarea form label div span li img svg td');

/** What environments are named with. */
export const isEnvironmentWord = oneOf(`
  prod production prd live stage staging stg preprod pre preview canary dev development local localhost test testing
  qa uat ci demo sandbox beta alpha nightly edge internal integration int review perf debug release blue green
  main east west north south central asia europe apac emea usa us eu uk ap web api worker mobile ios android vercel`);

const isTool = oneOf(`
  npm npx pnpm pnpx yarn bun bunx deno node pip pip3 pipx uv uvx poetry python python3 conda gem bundle ruby perl php
  composer cargo go java mvn gradle dotnet nuget make cmake brew apt apk yum dnf snap choco winget
  curl wget ssh scp sftp ftp rsync nc netcat ncat socat telnet git gh svn docker podman kubectl helm terraform aws gcloud az
  sh bash zsh fish cmd powershell pwsh shell sudo su rm rmdir mv cp dd cat tee sed awk tar chmod chown kill pkill
  crontab systemctl printenv base64 openssl psql mysql eval exec execute run install uninstall`);

/** Whether it is a tool or a command, or is joined from one, as `npm-install` is. */
export function namesTool(word: string): boolean {
  return word.split(/[-_]|(?<=[a-z])(?=[A-Z])/).some((part) => isTool(part.toLowerCase()));
}
