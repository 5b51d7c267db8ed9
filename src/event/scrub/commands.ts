// Secrets that are known by their place among the arguments of a command or a call.
import type { Json } from '../../../essence/model/facts.ts';
import { FILTERED, type IsSecret, maskQuoted, type Pattern, QUOTED } from './patterns.ts';

/** Programs, the flag that takes their password, and whether the password has to be joined to it. */
const PASSWORD_FLAGS = (
  [
    ['mysql(?:dump|admin|import|check|pump|sh)?|mariadb(?:-[a-z]{1,8})?|7z[az]?|unrar', '-p', true],
    [
      'sshpass|mongo(?:sh|dump|restore|export|import)|cqlsh|(?:docker|podman|helm|az|oc)(?=.{1,14}login)',
      '-p',
    ],
    ['(?:redis|valkey)-cli', '-a'],
    ['sqlcmd|bcp|(?:un)?zip|mosquitto_[ps]ub|ipmitool', '-P'],
    ['ldap(?:search|add|modify|delete)', '-w'],
    ['curl', '-u|--user'],
    ['keytool|jarsigner|openssl', '-(?:store|key)?pass(?:in|out)?|-k'],
  ] satisfies [string, string, boolean?][]
).map(([programs, flag, joined = false]) => ({
  programs,
  program: new RegExp(String.raw`(?:^|[\\/])(?:${programs})(?:\.exe)?(?: |$)`),
  flag: new RegExp(`^(${flag})(${joined ? '.+' : flag.length === 2 ? '.*' : ''})$`, 's'),
  // Between two arguments stands a space or, in a printed list, a comma between quotes.
  written: new RegExp(
    String.raw`((?<=[\s'"])(?:${flag})${joined ? '' : `(?:['"], ?| +)${flag.length === 2 ? '?' : ''}`})(?!['"][,\]\s]|['"]$)(${QUOTED}|[^\s'"]+)`,
    // sshpass runs another command, whose own -p is a port.
    programs.startsWith('sshpass') ? '' : 'g',
  ),
}));

/** Where a script or a line of code puts the password in. */
const VARIABLE = /^['"]?(?:[#$]?\{[\w.]+\}|\$[A-Z_]+|%s)['"]?$/;

/** `user:password` keeps its user. */
const maskPassword = (flag: string, value: string): string =>
  VARIABLE.test(value)
    ? value
    : /^--?u/.test(flag)
      ? value.replace(/:.*?(?=['"]?$)/s, `:${FILTERED}`)
      : maskQuoted(value);

export const PASSWORD_ARGUMENTS = PASSWORD_FLAGS.map(
  ({ programs, written }): Pattern => ({
    hint: /[ '"]-(?:[pPawuk]|-user|store)/,
    shape: new RegExp(String.raw`(?<![\w-])(?:${programs})(?:\.exe)?(?=[ '"])[^\n]*`, 'g'),
    mask: (line) => line.replace(written, (_, flag, value) => flag + maskPassword(flag, value)),
  }),
);

/** What follows `AUTH` in a sentence. */
const ABOUT_AUTH = /^ (?:fail|error|requir|succe|ok\b|command|not\b|is\b|called|denied|reject|time|<|\[|\?)/i;
/** Names that stand beside `password` in a list of fields. */
const FIELD_NAME = /^['"](?:e?mail|user(?:_?name)?|name|login|\w*confirm\w*)['"]$/i;

export function commandPatterns(isSecret: IsSecret): Pattern[] {
  return [
    ...PASSWORD_ARGUMENTS,
    {
      // A long flag in a printed list of arguments
      hint: /['"]--/,
      shape: new RegExp(String.raw`(['"](--[\w-]{2,64})['"], ?)(?!['"]-)(${QUOTED})`, 'g'),
      mask: (match, start, flag, value) => (isSecret(flag) ? start + maskQuoted(value) : match),
    },
    {
      // A name and its value as a tuple, in Python, Ruby, Elixir or Erlang
      hint: /[[({] ?(?:b?['"]|:|<<"|~c")?[\w.-]{2,64}(?:['"]|">>)?, ?(?:b|<<|~c)?['"]/,
      shape:
        /([[({] ?(?:b?['"]|:|<<"|~c")?([\w.-]{2,64})(?:['"]|">>)?, ?(?:b|<<|~c)?)("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')(?=(?:>>)? ?[\])}])/g,
      mask: (match, start, name, value) =>
        isSecret(name) && !FIELD_NAME.test(value) ? start + maskQuoted(value) : match,
    },
    {
      // Redis and SMTP. In lower case it is also a word, and what follows has to look like a password.
      hint: /AUTH\b|auth |requirepass|masterauth/,
      shape:
        /((?:^|[:>"] ?|HELLO \d )AUTH|\bAUTH(?= b?['"])|(?:^|hello \d )auth(?= (?:\S+ )?[a-z]*[^a-z\s.:]\S*$)|(?:SET|set) '?(?:requirepass|masterauth)'?)( .+)/gm,
      mask: (match, command, rest) => (ABOUT_AUTH.test(rest) ? match : `${command} ${FILTERED}`),
    },
    {
      // The same, as a printed list, as ioredis's error has it, and as a server without the command repeats it
      hint: /(?:AUTH|auth)['"`],/,
      shape:
        /([[(]b?['"]AUTH['"], ?|['"]auth['"],\s{0,20}"?args"?: ?\[|(?:AUTH|auth)['`], with args beginning with: )(?:\[Filtered\]|'[^'\n]*'|"[^"\n]*"|[^\n\])])+/g,
      mask: (_, start) => start + FILTERED,
    },
    {
      // A line of a PHP trace, which quotes each string that the call was given
      hint: /#\d+ [^#]{1,300}: /,
      shape:
        /(#\d{1,4} (?:[^\n#(]{1,300}\(\d{1,7}\)|\[internal function\]): [^\s(]{1,300}\()((?:(?!(?: |\\n)#\d+ ).)*)/g,
      mask: (_, call, rest) => call + rest.replace(/'.*?(?:'(?=, |\))|$)/g, `'${FILTERED}'`),
    },
  ];
}

/** The same for a command that was sent as a list. Any other list comes back as it is. */
export function maskArguments(list: Json[]): Json[] {
  const [first, second] = list;
  if (typeof first !== 'string' || typeof second !== 'string') return list;
  if (first === 'AUTH') return list.map((entry, index) => (index === 0 ? entry : FILTERED));
  if (!list.some((entry) => typeof entry === 'string' && entry.startsWith('-'))) return list;

  const { flag } = PASSWORD_FLAGS.find(({ program }) => program.test(`${first} ${second}`)) ?? {};
  return list.map((entry, index) => {
    if (!flag || typeof entry !== 'string') return entry;
    const [, before, joinedBefore] = flag.exec(String(list[index - 1])) ?? [];
    if (before && !joinedBefore) return maskPassword(before, entry);
    const [, own, joined] = flag.exec(entry) ?? [];
    return own && joined ? own + FILTERED : entry;
  });
}
