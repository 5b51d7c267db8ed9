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
    'passw(?:or)?d|passphrase|passcode|secret(?!ar)|credential|apikey|privatekey|accesskey',
    String.raw`token\b|\b(?:access|refresh|auth|api|id) tokens\b`,
    String.raw`\b(?:pwd|authorization|cookies?|[cx]srf|t?otp|jwt|bearer|cv[vc]|ssn|iban|sid|phpsessid|j?sessionid)\b`,
    String.raw`\b(?:api|private|access|signing|encryption|master|license|client|app|auth|session|ssh|subscription|account) keys?\b`,
    String.raw`\b(?:card|cc) ?(?:number|num|no)\b|\bcredit ?card\b|\bsession id\b|\bconnection string\b|\btwo factor\b`,
    String.raw`\b(?:pass|pin|pw|auth|authentication|signature|sig)$|^session$`,
  ].join('|'),
);

/** A name about a secret, not of one: `token_count`, `password_length`. */
const ABOUT =
  / (?:count|length|type|limit|usage|ttl|expiry|expires(?: at| in)?|url|endpoint|name|policy|required)$/;

const CLIENT_ADDRESS =
  /^(?:(?:x |http )?(?:x )?(?:\w+ )?forwarded(?: for)?|(?:.* )?(?:ip(?: addr(?:ess)?)?|remote addr(?:ess)?|client address|peer address))$/;

export function namesSecret(name: string): boolean {
  return SECRET.test(name) && !ABOUT.test(name);
}

export function namesClientAddress(name: string): boolean {
  return CLIENT_ADDRESS.test(name);
}
