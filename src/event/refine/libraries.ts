// Code that is not the app's, though its SDK says so.
import type { EventFrame } from '../model.ts';
import { isLibraryPath } from '../paths.ts';

const PUBLIC_CDN =
  /^(?:https?:)?\/\/(?:[\w-]+\.)*(?:jsdelivr\.net|unpkg\.com|cdnjs\.cloudflare\.com|(?:ajax|maps)\.googleapis\.com|gstatic\.com|code\.jquery\.com|bootstrapcdn\.com|aspnetcdn\.com|esm\.(?:sh|run)|skypack\.dev|jspm\.(?:io|dev)|sentry-cdn\.com|googletagmanager\.com|google-analytics\.com|googlesyndication\.com|connect\.facebook\.net|js\.stripe\.com|cdn\.(?:segment|tailwindcss)\.com|cdn\.datatables\.net|cdn\.plot\.ly|d3js\.org)\//;
/** Libraries that sites often serve themselves, under the names that they are published with. */
const LIBRARY_FILE =
  /\/(?:(?:react(?:-dom)?(?:-client)?|scheduler)\.(?:production|development)|jquery(?:-[\d.]{1,12})?|vue\.(?:runtime|global)[\w.-]{0,20}|zone)(?:\.min)?\.js(?:\?|$)/;
const DART_SDK =
  /^(?:dart:|org-dartlang-sdk:|package:(?:flutter(?:_web_plugins)?|sentry\w*)\/)|(?:^|\/)(?:dart-sdk\/lib|dart_sdk\.js|packages\/flutter\/(?:lib\/)?src)\b/;
/** The chunks into which Turbopack and Next.js's webpack put dependencies and their own runtime. */
const VENDOR_CHUNK =
  /\/chunks\/(?:ssr\/)?(?:[^/]{0,80}node_modules_|[\da-z]{5}_next_dist_|(?:\[|%5B)turbopack(?:\]|%5D)_)[^/]*$|\/server\/vendor-chunks\//;
/** AWS Lambda's runtime and layers, and the packages that are most often installed beside a function's own code. */
const LAMBDA_LIBRARY =
  /^\/var\/runtime\/|^\/var\/task\/(?:aiohttp|anyio|asyncpg|aws_lambda_powertools|aws_xray_sdk|boto3|botocore|cryptography|dateutil|django|fastapi|flask|httpcore|httpx|jinja2|jsonschema|jwt|mangum|marshmallow|numpy|openai|pandas|PIL|psycopg2?|pydantic(?:_core|_settings)?|pymongo|pymysql|pynamodb|redis|requests|s3transfer|sentry_sdk|sqlalchemy|starlette|stripe|urllib3|werkzeug|yaml)\/.*\.py$/;

const DART_FILE = /^package:(\w+)\/(.+)$/;
const PUB_PACKAGE =
  /^(?:async|bloc|cached_network_image|cloud_firestore|collection|dio|drift|firebase_\w+|flutter_(?:bloc|cache_manager|hooks|riverpod|secure_storage)|get|get_it|go_router|graphql|grpc|hive|http|intl|json_annotation|mobx|provider|riverpod|rxdart|shared_preferences\w*|shelf|sqflite\w*|stack_trace|\w+_platform_interface)$/;

/** Gives the test for the frames of one stack. */
export function librariesOf(frames: EventFrame[]): (frame: EventFrame) => boolean {
  // A published Dart package keeps its code under `src/`, and an app has at least its `main.dart` outside.
  const dart = frames.flatMap((frame) => {
    const [, name = '', rest = ''] = DART_FILE.exec(frame.path ?? '') ?? [];
    const isKnown = PUB_PACKAGE.test(name) || DART_SDK.test(frame.path ?? '');
    return name && !isKnown ? { name, rest, inApp: frame.inApp } : [];
  });
  const apps = new Set(dart.filter(({ rest }) => !rest.startsWith('src/')).map(({ name }) => name));
  const isGuessed = apps.size > 0 && dart.every(({ inApp }) => inApp);

  return ({ path, symbolicated }) => {
    const location = path ?? '';
    if ([PUBLIC_CDN, LIBRARY_FILE, DART_SDK, LAMBDA_LIBRARY].some((library) => library.test(location)))
      return true;
    const [, name] = DART_FILE.exec(location) ?? [];
    if (name) return PUB_PACKAGE.test(name) || (isGuessed && !apps.has(name));
    return !symbolicated && VENDOR_CHUNK.test(location);
  };
}

/** Next.js maps some frames itself, to relative paths, which Node's SDK then takes for the runtime's own modules. */
export function mappedByNext(frames: EventFrame[]): EventFrame[] {
  if (!frames.some(({ path }) => /\/[._]next\//.test(path ?? ''))) return [];
  return frames.filter(
    ({ path, source }) => source && path && /^[^/:][^:]*\.[cm]?[jt]sx?$/.test(path) && !isLibraryPath(path),
  );
}

/** Dart's SDK names a file without its folders. In a repository, a package's files are under `lib/`. */
export function dartFile({ path, inApp, symbolicated }: EventFrame): string | undefined {
  const [, name, rest] = (!symbolicated && DART_FILE.exec(path ?? '')) || [];
  return name && `${inApp ? 'lib' : name}/${rest}`;
}
