// Marks the issues that are most likely not the app's fault, by what their pinned event shows.
import { NOISE_RULES, type NoiseRule } from '../../../essence/model/noise.ts';
import { withoutQuery } from '../../artifacts/urls.ts';
import type { ErrorEvent } from '../../event/model.ts';
import { isOnServer, traitsOf } from '../../event/traits.ts';
import type { Db } from '../../store/store.ts';
import type { Issue } from '../stored/ids.ts';
import { readVisitors } from './baseline.ts';

interface Evidence {
  db: Db;
  issue: Issue;
  event: ErrorEvent;
  message: string;
  /** The address of the script in which it was thrown. */
  script: string;
  /** Whether a frame is known to be the app's own code, which may have called that script wrongly. */
  appInvolved: boolean;
}

const EXTENSION = /^(?:[\w-]+-extension:|chrome:|resource:|webkit-masked-url:|user-script:)/;
/** Globals of in-app browsers, mobile browsers' own scripts and wallets, and the extension API's own errors. */
const INJECTED =
  /\b(?:__gCrWeb|__firefox__|_AutofillCallbackHandler|instantSearchSDKJSBridgeClearHighlight|zaloJSV2|vid_mate_check|Java object is gone|Extension context invalidated|Invalid call to runtime\.sendMessage)\b|^Cannot redefine property: (?:ethereum|googletag|solana)$/;
const THIRD_PARTY =
  /^https?:\/\/(?:[\w-]+\.)*(?:googletagmanager\.com|google-analytics\.com|googlesyndication\.com|googleadservices\.com|doubleclick\.net|translate\.googleapis\.com|facebook\.net|hotjar\.com|clarity\.ms|bat\.bing\.com|intercomcdn\.com|hs-scripts\.com|analytics\.tiktok\.com|cookielaw\.org|cookiebot\.com|taboola\.com|criteo\.net)\//;
const CRAWLER = /bot\b|spider|crawler|slurp/i;
/** A page's inline script has no debug id either, and is the app's own. */
const SCRIPT_FILE = /^[a-z][\w+.-]+:\/\/.*\.[cm]?js$/i;

const RULES: Record<NoiseRule, (evidence: Evidence) => boolean | Promise<boolean>> = {
  extension: ({ script }) => EXTENSION.test(script),
  'injected-script': ({ message, appInvolved }) => !appInvolved && INJECTED.test(message),
  'third-party-script': ({ script, appInvolved }) => !appInvolved && THIRD_PARTY.test(script),
  'no-debug-id': lacksDebugId,
  'cross-origin': ({ message, appInvolved }) =>
    !appInvolved && /^(?:Javascript error: )?Script error\.?(?: on line 0)?$/.test(message),
  'link-scanner': ({ message }) =>
    /Object Not Found Matching Id:\d+, MethodName:\w+, ParamCount:\d+/.test(message),
  'browser-warning': ({ message }) =>
    /^ResizeObserver loop (?:limit exceeded|completed with undelivered)/.test(message),
  crawler: onlyCrawlers,
};

/** The first rule that marks the issue, of those that its project has not turned off. Only a browser's errors can be noise. */
export async function findNoise(
  db: Db,
  issue: Issue,
  event: ErrorEvent,
  rulesOff: NoiseRule[],
): Promise<NoiseRule | null> {
  if (isOnServer(event)) return null;
  const [{ value, frames }] = event.exceptions;
  const thrower = frames.find(({ runtime, path }) => !runtime && path !== null);
  const evidence = {
    db,
    issue,
    event,
    message: value ?? '',
    script: withoutQuery((thrower?.raw ?? thrower)?.path ?? ''),
    appInvolved: frames.some(({ inApp, symbolicated }) => inApp && symbolicated),
  };
  for (const rule of NOISE_RULES) if (!rulesOff.includes(rule) && (await RULES[rule](evidence))) return rule;
  return null;
}

async function lacksDebugId({ db, issue, event, script, appInvolved }: Evidence): Promise<boolean> {
  if (appInvolved || event.platform !== 'javascript' || !SCRIPT_FILE.test(script)) return false;
  const named = event.images?.map(({ codeFile }) => codeFile ?? '') ?? [];
  const mapped = event.exceptions[0].frames.some(({ raw }) => withoutQuery(raw?.path ?? '') === script);
  if (mapped || named.map(withoutQuery).includes(script)) return false;
  if (named.length > 0) return true;

  const other = await db
    .selectFrom('release_environments')
    .select('id')
    .where((row) => row.and({ project_id: issue.project_id, release: event.release ?? '', debug_ids: 1 }))
    .limit(1)
    .executeTakeFirst();
  return other !== undefined;
}

/** A crawler may well be the first to meet a real bug, so the pinned event alone does not decide. */
async function onlyCrawlers({ db, issue, event }: Evidence): Promise<boolean> {
  if (!CRAWLER.test(traitsOf(event).get('browser') ?? '')) return false;
  return [...(await readVisitors(db, issue.id)).values()].every((traits) =>
    CRAWLER.test(traits.get('browser') ?? ''),
  );
}
