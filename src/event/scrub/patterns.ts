// Secrets and personal data that are known by their shape. Every pattern starts at a boundary and is bounded or
// unambiguous, so scrubbing stays linear.
import { ACCOUNT, ACCOUNT_HINT, maskAccount } from './accounts.ts';

export const FILTERED = '[Filtered]';

export type IsSecret = (name: string) => boolean;

/** A string in either kind of quotes. One that was cut runs to the end, so that no match is ever given up. */
export const QUOTED = String.raw`"(?:[^"\\]|\\[^]?)*(?:"|$)|'(?:[^'\\]|\\[^]?)*(?:'|$)`;

/** The shape of a pattern whose `mask` does its own searching. */
export const WHOLE = /^.+/gs;

/** Keeps a value's quotes, if it has any. */
export function maskQuoted(value: string): string {
  const [quote = ''] = /^['"]/.exec(value) ?? [];
  return quote + FILTERED + quote;
}

export interface Pattern {
  /** Cheap to test, and true of every match. Most strings fail this test, and skip the pattern. */
  hint: RegExp;
  shape: RegExp;
  mask(match: string, ...groups: string[]): string;
  /** Sticky, and tried where a match starts: what has the shape but is something else. */
  unless?: RegExp;
}

/** How each vendor's keys start, and what follows. */
const VENDOR_KEYS = [
  ['eyJ', String.raw`[\w-]{6,}\.[\w-]{6,}\.[\w-]*`],
  ['[sr]k_(?:live|test)_', String.raw`\w{8,}`],
  ['sk-|glpat-|pypi-|GOCSPX-|ya29[.]', String.raw`[\w-]{20,}`],
  [
    '(?:gh[pousr]|github_pat|npm|whsec|sntry[su]|esr|hf|shp(?:at|ss)|dop_v1)_',
    String.raw`(?![a-z_]+\b)[\w+/=-]{20,}`,
  ],
  ['xox[a-z]-', String.raw`[\w-]{10,}`],
  ['A[KS]IA', String.raw`[A-Z\d]{16}`],
  // Not a vendor's, but known in the same way: the hashes of passwords.
  [
    String.raw`\$(?:2[abxy]|argon2i?d?|scrypt|[56y])\$|pbkdf2_sha\d+\$`,
    String.raw`(?:[\w$./+=-]|,(?=[tpr]=)){20,}`,
  ],
  ['AIza', String.raw`[\w-]{30,}`],
  ['SG[.]', String.raw`[\w-]{16,}\.[\w-]{16,}`],
  [
    'hooks[.]slack[.]com/services/|discord[.]com/api/webhooks/|api[.]telegram[.]org/bot',
    String.raw`[\w/:-]+`,
  ],
];

export const CREDENTIALS: Pattern[] = [
  {
    hint: /PRIVATE KEY/,
    shape: /-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----[\s\S]*?(?:-----END [A-Z ]{1,60}-----|$)/g,
    mask: () => FILTERED,
  },
  {
    hint: /:\/\/[^/]{0,256}@/,
    // A password, or a user name so long that it is a token.
    shape: /(:\/\/[^\s:/@]{0,128}:)[^\s/]{1,256}@|:\/\/[\w-]{20,256}@/g,
    mask: (_, user = '://') => `${user}${FILTERED}@`,
  },
  {
    hint: /[Bb]earer|BEARER|Basic /,
    shape: /\b((?:[Bb]earer|BEARER|Basic)(?: |%20))([\w.~+/=-]{6,})/g,
    // "Basic authentication failed" is a sentence.
    mask: (match, scheme, value) => (/^[A-Z]?[a-z]{1,15}\.?$/.test(value) ? match : `${scheme}${FILTERED}`),
  },
  {
    hint: /PASSWORD '|password '|IDENTIFIED |@tcp\(/,
    // In SQL, and in the address that Go's MySQL driver takes.
    shape: /((?:PASSWORD|with password|IDENTIFIED BY) ')[^']+|\b(\w{1,64}:)[^\s:]{1,128}(?=@tcp\()/g,
    mask: (_, sql, user) => `${sql ?? user}${FILTERED}`,
  },
  {
    hint: new RegExp(VENDOR_KEYS.map(([start]) => start).join('|')),
    shape: new RegExp(
      String.raw`(?<![\w-])(?:${VENDOR_KEYS.map(([start, rest]) => `(?:${start})${rest}`).join('|')})`,
      'g',
    ),
    mask: () => FILTERED,
  },
];

/** Whoever has a webhook's address can post to it. */
const WEBHOOK_START = /hook|hc-ping\.com|ifttt\.com|pagerduty\.com/i;
const TOKEN_SEGMENT =
  /(?<=\/)(?=[^/]*\d|[^/]*[A-Z]{2}[a-z])[\w@:~=+-]{16,}(?![\w@:~=+-]|\.\w)|(?<=\/catch\/)[\w/]+/g;

export const WEBHOOK: Pattern = {
  hint: /[Hh]ook|hc-ping|ifttt|pagerduty/,
  shape: /\bhttps?:\/\/[^\s"'<>?#]{1,500}/g,
  mask(url) {
    const start = url.search(WEBHOOK_START);
    return start < 0 ? url : url.slice(0, start) + url.slice(start).replace(TOKEN_SEGMENT, FILTERED);
  },
};

/** Only forms that an order's number is unlikely to have. Others are known by their field's name. */
const NATIONAL_IDS = {
  'United States': String.raw`(?!000|666|9)\d{3}-(?!00)\d\d-(?!0000)\d{4}`,
  'United Kingdom': String.raw`[A-CEGHJ-PR-TW-Z]{2}(?:\d{6}| \d\d \d\d \d\d )[A-D]`,
  Brazil: String.raw`\d{3}\.\d{3}\.\d{3}-\d\d`,
  China: String.raw`[1-8]\d{5}(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d{4}[\dX]`,
  Italy: String.raw`[A-Z]{6}\d\d[A-EHLMPRST]\d\d[A-Z]\d{3}[A-Z]`,
  'South Korea': String.raw`\d\d(?:0[1-9]|1[0-2])[0-3]\d-[1-4]\d{6}`,
  Switzerland: String.raw`756\.\d{4}\.\d{4}\.\d\d`,
};

export const NATIONAL_ID: Pattern = {
  hint: /-\d\d-\d{4}|\d\.\d{3}|[A-Z]\d{6}[A-D]|\d\d [A-D]|\d{17}|-[1-4]\d{6}|[A-Z]\d{3}[A-Z]/,
  shape: new RegExp(String.raw`(?<![\w.-])(?:${Object.values(NATIONAL_IDS).join('|')})(?![\w-])`, 'g'),
  mask: () => FILTERED,
};

export const HOME_FOLDER: Pattern = { hint: ACCOUNT_HINT, shape: ACCOUNT, mask: maskAccount };

export const CARD: Pattern = {
  hint: /\d{13}|\d{4}[ -]\d{4}(?:[ -]\d{4}|\d\d[ -])/,
  shape: /(?<![\w.-])[2-6](?:\d{12,18}|\d{3}([ -])(?:\d{4}\1\d{4}\1\d{4}|\d{6}\1\d{4,5}))(?![\w-])/g,
  mask: (match, separator) => (separator || passesLuhn(match) ? FILTERED : match),
};

export const EMAIL: Pattern = {
  hint: /@|%40/,
  // Not `shop@2.14.0`, `logo@2x.png`, or the user of a URL.
  shape:
    /(?<![\p{L}\p{N}_.+-])(?<!\/\/)[\p{L}\p{N}_.+-]{1,64}(?:@|%40)(?!v?\d+[.x])[\p{L}\p{N}-]{1,63}(?:\.[\p{L}\p{N}-]{1,63}){0,6}\.\p{L}{2,24}(?![\p{L}\p{N}])/gu,
  mask: () => '[email]',
  // A repository's address, and a file such as `icon@dark.svg`.
  unless: /(?:git|hg)@|[\w.+-]+@[\w.-]+\.(?:[cm]?[jt]sx?|json|css|vue|png|jpe?g|svg|webp)(?![\w.])/y,
};

const OCTET = String.raw`(?:25[0-5]|2[0-4]\d|1?\d?\d)`;
const INTERNAL = /^(?:127|10|192\.168|172\.(?:1[6-9]|2\d|3[01])|0)\./;

/** The words around a version of four parts. */
const VERSION =
  /(?<=(?:\b(?:versions?|ver\.?|driver|firmware|build|release|assembly|package|library|plugin|sdk|runtime|framework|chrome|edge|opera|windows|up(?:grad|dat)\w{1,3} (?:from|to))|_version|\.(?:dll|exe))(?: is| was)?[ =:("']{1,4}(?:[\d.]{7,15} to )?|[<>=~]= ?)|[\d.]+ (?:or (?:later|newer|higher|above)|is (?:too (?:old|new)|(?:older|newer) than|deprecated|outdated|required|not supported|unsupported))/iy;

export const ADDRESSES: Pattern[] = [
  {
    hint: /\d\.\d{1,3}\.\d{1,3}\.\d/,
    // Not a URL's host or a version, as in `Chrome/156.0.0.0`.
    shape: new RegExp(
      String.raw`(?<![\w./@-]|[Vv]ersion[ =:]{1,2})(${OCTET}(?:\.${OCTET}){3})(:\d+)?(?!\w|\.\d)`,
      'g',
    ),
    // An internal address with a port is one of the team's own servers, which is worth knowing.
    mask: (match, address, port) =>
      (port && INTERNAL.test(address)) || address.endsWith('.0') ? match : `[ip]${port ?? ''}`,
    unless: VERSION,
  },
  {
    hint: /:[\da-fA-F]{0,4}:/,
    shape: /(?<![\w:])(?:[23][\da-f]{3}|f[cde][\da-f]{2})(?::[\da-f]{0,4}){2,7}(?![\w:])/gi,
    mask: (match) => (match.includes('::') || match.split(':').length === 8 ? '[ip]' : match),
  },
];

function passesLuhn(digits: string): boolean {
  const sum = [...digits].reverse().reduce((total, digit, index) => {
    const value = Number(digit) * (index % 2 ? 2 : 1);
    return total + (value > 9 ? value - 9 : value);
  }, 0);
  return sum % 10 === 0;
}
