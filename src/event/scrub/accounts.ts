// The account name in a home folder's path, which is often a person's own.

/** Accounts of servers and build machines. They are nobody's name, and tell a reader where the code ran. */
const NO_PERSON = String.raw`(?:node|app|deploy|ubuntu|ec2-user|runner|site|www(?:-data)?|vcap|forge|git|jenkins|circleci|user|Shared|Public|Default|\[user\])(?![^\\/\s'"])`;
const SLASH = String.raw`(?:\\{1,2}|/)`;
const WORD = String.raw`[^\\/\s'"\x60:;,()<>*?]{1,64}`;

/** Not a route: `GET /home/feed`, `https://example.com/home/feed`. */
export const ACCOUNT = new RegExp(
  [
    String.raw`(?<![A-Za-z])([A-Za-z]:${SLASH}[Uu]sers${SLASH})(?!${NO_PERSON})${WORD}(?:(?: ${WORD}){1,3}(?=[\\/]))?`,
    String.raw`(?<![\w.~/\\\]}-]|(?:GET|POST|PUT|PATCH|DELETE|HEAD) )((?:/{2}|/var|/usr|/mnt/[a-z])?/(?:home|Users)/)(?!${NO_PERSON})${WORD}`,
  ].join('|'),
  'g',
);
export const ACCOUNT_HINT = /[Uu]sers[\\/]|\/home\//;

export function maskAccount(_: string, windows?: string, unix?: string): string {
  return `${windows ?? unix}[user]`;
}

export function withoutAccount(path: string): string {
  return ACCOUNT_HINT.test(path) ? path.replace(ACCOUNT, maskAccount) : path;
}
