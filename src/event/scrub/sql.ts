// The rows and bound parameters that databases and their drivers copy into messages. These values come without their
// columns' names, so any of them may be a secret.
import type { Data, Json } from '../../../essence/model/facts.ts';
import { FILTERED, type IsSecret, type Pattern, QUOTED } from './patterns.ts';

/** Values that can explain a failure and are too small to be a secret. */
const HARMLESS = /^(?:null|nil|none|undefined|true|false|[tf]|default|-?\d{1,3}(?:\.\d{1,2})?|''|""|)$/i;
/** What a statement has in the place of a value. */
const PLACEHOLDER = /^(?:(?:\?|[$?]\d{1,5}|[:@]\w{1,64}|%s|%\(\w+\)s)(?:::\w+)?|now|current_timestamp)$/i;
/** One value of a list. The group is set for what is none: a mask, a dictionary's key, or a parameter's name. */
const VALUE = new RegExp(
  String.raw`(\[(?:Filtered|email|ip)\]|"\w{1,64}":|'\w{1,64}':|\$\d{1,5} = |@\w{1,64}=(?=['[]|NULL))|%\(\w{1,64}\)s|${QUOTED}|[^\s,()[\]{}'"](?:[^,()[\]{}'"]*[^\s,()[\]{}'"])?`,
  'g',
);

function maskList(list: string, inStatement: boolean): string {
  return list.replace(VALUE, (value, syntax) =>
    syntax || HARMLESS.test(value) || (inStatement && PLACEHOLDER.test(value)) ? value : FILTERED,
  );
}

/** Up to the bracket that closes a list, past strings and one level of inner brackets. A list that was cut has none. */
const inside = (open: string, close: string): string => {
  const plain = `${QUOTED}|[^'"${open}${close}]`;
  return `(?:${plain}|${open}(?:${plain}|${open})*${close}?)*`;
};
const [ROUND, SQUARE] = [inside('\\(', '\\)'), inside('\\[', '\\]')];

/** What stands before a list of values, and the list. */
const LISTS: [hint: RegExp, before: string, list: string][] = [
  // Drizzle writes its values bare, and last.
  [/\nparams: /, String.raw`\nparams: `, '[^]*'],
  // SQLAlchemy; TypeORM's and Drizzle's logs; Doctrine; Entity Framework
  [
    /\[[Pp]arameters|PARAMETERS: |params:? \[/,
    String.raw`\[parameters: |-- (?:PARAMETERS|params): \[|with params \[|\[Parameters=\[`,
    SQUARE,
  ],
  // PostgreSQL
  [/Failing row/, String.raw`Failing row contains \(`, String.raw`[^]*?(?=\)\.(?:\s|["']|$)|$)`],
  [/\$\d+ = '/, String.raw`[Pp]arameters?:? (?=\$\d)`, '.*'],
  [/COPY /, String.raw`\bCOPY [\w.]{1,130}, line \d{1,12}: (?=")`, '.*'],
  // asyncpg; Hibernate and MyBatis; SQL Server
  [/query argument/, String.raw`query argument \$\d{1,5}: `, QUOTED],
  [
    /binding parameter|> Parameters: /,
    String.raw`binding parameter [^\n]{1,60}? (?:-|<-) (?=\[)|==> Parameters: `,
    '.*',
  ],
  [/Truncated value/, 'Truncated value: ', QUOTED],
  // A statement with its values written in, as by Laravel, Knex and MySQL's drivers
  [
    /(?:VALUES|values) ?\(/,
    String.raw`(?:\)|\b(?:INTO|into) \S{1,130})\s{1,20}(?:VALUES|values) ?\(`,
    String.raw`${ROUND}(?:\), ?\(${ROUND})*`,
  ],
];

export function sqlPatterns(isSecret: IsSecret): Pattern[] {
  /** An index is named for its column, among other words: `users_api_token_unique`. */
  const namesSecret = (names: string): boolean =>
    names
      .split(',')
      .some((name) => isSecret(name) || isSecret(name.replace(/_(?:unique|key|idx|index)$/i, '')));
  return [
    ...LISTS.map(
      ([hint, before, list]): Pattern => ({
        hint,
        shape: new RegExp(`(${before})(${list})`, 'g'),
        mask: (_, start, values) => start + maskList(values, /values ?\($/i.test(start)),
      }),
    ),
    {
      hint: /Key \(/,
      shape: /(Key \(([^()\n]{1,300})\)=\()(.{1,2000}?)(?=\) (?:already|is|conflicts) |$)/gm,
      mask: (match, start, columns) => (namesSecret(columns) ? start + FILTERED : match),
    },
    {
      hint: /' for (?:key|column) /,
      shape: /((?:Duplicate entry|Incorrect \w{1,20} value:) ').{0,300}?(' for (?:key|column) (\S{1,200}))/g,
      mask: (match, start, end, name) =>
        namesSecret(name.replace(/['`]\W*/g, ' ').trim()) ? start + FILTERED + end : match,
    },
  ];
}

const BOUND_FIELD = /^(?:bindings|binds|db\.(?:\w+\.)?(?:params|parameters?|bindings)(?:\..*)?)$/;
const ARGUMENTS_FIELD = /^(?:params|parameters|values|vars|args|bind|replacements)$/;
const STATEMENT = /^\s*(?:select|insert|update|delete|with|merge|replace|call)\s/i;

export const namesBoundValues = (key: string): boolean => BOUND_FIELD.test(key);

/** Whether a field holds the parameters of a statement beside it, as in a driver's error or locals. */
export function bindsSibling(key: string, { sql, query, statement, text }: Data): boolean {
  const beside = sql ?? query ?? statement ?? text;
  return typeof beside === 'string' && ARGUMENTS_FIELD.test(key) && STATEMENT.test(beside);
}

export function maskValues(value: Json): Json {
  if (typeof value !== 'object' || value === null) return HARMLESS.test(String(value)) ? value : FILTERED;
  if (Array.isArray(value)) return value.map(maskValues);
  return Object.fromEntries(Object.entries(value).map(([key, entry]) => [key, maskValues(entry)]));
}
