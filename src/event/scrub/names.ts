// Which field names hold secrets. Names are read as words, so `author` is not `auth` and `max_tokens` is no token.

/** `X-Api-Key`, `apiKey` and `api_key` are all `api key`. */
export function words(name: string): string {
  return name
    .replace(/([a-z\d])([A-Z])|([A-Z])([A-Z][a-z])/g, '$1$3 $2$4')
    .toLowerCase()
    .replace(/[^\p{L}]+/gu, ' ')
    .trim();
}

const SECRET = new RegExp(
  [
    'pass ?(?:wd|wor[dt]|phrase|code)|requirepass|secret(?!ar)|credential|apikey|privatekey|accesskey|mnemonic|seed phrase',
    String.raw`kennwort|contrase[nñ]a|\bsenha\b|mot ?de ?passe|wachtwoord|пароль|密码|パスワード|비밀번호`,
    String.raw`\b(?:o?auth|authorization|access|recovery|backup|security|verification|mfa) codes?\b|\bcode verifier\b`,
    String.raw`token\b|\b(?:access|refresh|auth|api|id) tokens\b`,
    String.raw`\b(?:pwd|authorization|cookies?|[cx]srf|t?otp|jwt|bearer|cv[vc]|ssn|iban|sid|phpsessid|j?sessionid)\b`,
    String.raw`\b(?:api|private|access|signing|encryption|master|license|client|app|auth|session|ssh|subscription|account) keys?\b`,
    String.raw`\b(?:card|cc) ?(?:number|num|no)\b|\bcredit ?card\b|\bsession id\b|\bconnection string\b|\btwo factor\b`,
    String.raw`\b(?:pass|pin|pw|auth|authentication|signature|sig)$|^session$`,
  ].join('|'),
);

/** Names that mention a secret but do not hold one: `token_count`, `password_length`, `TokenExpiredError`. */
const ABOUT =
  / (?:count|length|type|limit|usage|ttl|expiry|expires(?: at| in)?|url|endpoint|name|policy|required|error|exception)$/;

/** In a setting, a key is nearly always a service's: `STRIPE_KEY`. */
const SETTING_KEY = /^(?!.*(?:PUBLI|PRIMARY|FOREIGN|CACHE|STORAGE|SORT|PARTITION))[A-Z\d_]+_KEY$/;

/** Keys by what they are for, and people's numbers. Some end in a word that `ABOUT` would excuse. */
const KEY_OR_NUMBER = new RegExp(
  [
    String.raw`\b(?:raw|plain(?: ?text)?|full|unhashed|decrypted|hmac|aes|rsa|crypto|cipher|shared|service(?: role)?|admin|deploy|consumer|write|stream|recovery|stripe|open ?ai|anthropic|aws|sendgrid|mailgun) ?keys?$`,
    String.raw`\bkey (?:material|bytes|pem)$|\bweb ?hook ur[il]$`,
    String.raw`\bsocial (?:security|insurance)\b|\bnational (?:id\w*|insurance)\b|\b(?:passport|drivers? licen[cs]e|id card) ?(?:number|num|no)\b`,
    String.raw`\b(?:nino|cpf|aadhaar|bsn|pesel|dni|curp|personnummer|codice fiscale|steuer ?id)\b`,
  ].join('|'),
);

const VERSION = /(?:^| )(?:version|release|build|firmware|driver|dist)(?: (?:name|number|code))?$/;
const ROUTE = /^(?:from|to|transaction|route|http (?:route|target)|url path)$/;

const QUERY = /^(?:(?:url|http) query|query string)$/;

const CLIENT_ADDRESS =
  /^(?:(?:x |http )?(?:x )?(?:\w+ )?forwarded(?: for)?|(?:.* )?(?:ip(?: addr(?:ess)?)?|remote addr(?:ess)?|client address|peer address))$/;

export function namesSecret(key: string): boolean {
  const name = words(key);
  return (
    SETTING_KEY.test(key) ||
    (SECRET.test(name) && !ABOUT.test(name)) ||
    (KEY_OR_NUMBER.test(name) && !/ (?:count|length|type|required|error)$/.test(name))
  );
}

export function namesVersion(key: string): boolean {
  return VERSION.test(words(key));
}

export function namesRoute(key: string): boolean {
  return ROUTE.test(words(key));
}

export function namesQuery(key: string): boolean {
  return QUERY.test(words(key));
}

export function namesClientAddress(key: string): boolean {
  return CLIENT_ADDRESS.test(words(key));
}

/** Names of OAuth's, SAML's and CAS's one-time credentials, which also name harmless things such as an error's code. */
const GRANT = /^(?:code|device_code|ticket|(?:client_)?assertion|SAMLResponse)$/;
const RANDOM = /(?<![A-Za-z\d])(?=[A-Za-z]*\d)(?=[A-Z\d]*[a-z])[A-Za-z\d]{12}/;

export const namesGrant = (key: string): boolean => GRANT.test(key);

/** Whether a value was drawn at random, as a grant is and an error's code is not. */
export function isOpaque(value: string): boolean {
  const start = value.slice(0, 64);
  return start.length >= 16 && !start.includes(' ') && RANDOM.test(start);
}

/** Only in a query is a bare `key` more likely an API's than a map's, and a long `code` OAuth's and not a coupon's. */
export function isQuerySecret(key: string, value: string): boolean {
  return key === 'key' || (key === 'code' && value.length >= 16);
}
