import { describe, expect, it } from 'vitest';
import { errorEvent } from '../../support/events.ts';
import { receive } from '../../support/receive.ts';

const scrubbed = (value) => receive(errorEvent({ value })).event.exceptions[0].value;
const stored = (data) => receive({ extra: { data } }).event.extra.data;

/** What stands between « and » has to become `[Filtered]`, and all else has to stay. */
const MESSAGES = {
  'bound parameters and rows': [
    'Failed query: insert into "users" ("a", "b", "c") values ($1, $2, $3)\nparams: «Ada Example»,«w8Kp-finch»,41',
    "(sqlite3.IntegrityError) NOT NULL\n[SQL: INSERT INTO t (a, b) VALUES (?, ?)]\n[parameters: («'it\\'s ] mine'», None)]\n(Background on this error)",
    "[SQL: INSERT INTO t (a) VALUES (%(a)s)]\n[parameters: {'a': «'finch'», 'n': 0}]",
    'query failed: UPDATE t SET a = $1 -- PARAMETERS: [«"finch"»,true]',
    'An exception occurred while executing \'UPDATE t SET a = ?\' with params [«"finch"», 7]:\n\nSQLSTATE[23000]',
    "Failed executing DbCommand [Parameters=[@p0=«'finch'»], CommandType='Text']",
    'SQLSTATE[23000] (Connection: mysql, SQL: insert into `users` (`name`, `hash`) values («Ada», «finch»))',
    "INSERT INTO t VALUES (1, «'finch'»), (2, «'wren'») - Deadlock found",
    'violates check constraint "c"\nDETAIL:  Failing row contains (8, «Ada», «+44 7700 900123», null).\nCONTEXT: x',
    "DETAIL:  parameters: $1 = «'finch'», $2 = NULL",
    'binding parameter [1] as [VARCHAR] - [«finch»]',
    'Key (tenant, api_token)=(«4, finch») already exists.',
    "Duplicate entry '«finch»' for key 'users.users_api_token_unique'",
    "update `users` set `password` = '«finch»' where id = 4",
    'no user with «$argon2id$v=19$m=65536,t=3,p=4$c29tZXNhbHQ$RdescudvJCsgt3ub»',
    'cannot open shop:«finch»@tcp(db:3306)/shop',
  ],
  'rejected input': [
    "2 validation errors for S\ndb.password\n  Too short [type=string_too_short, input_value=«'finch'», input_type=str]\nport\n  Not a number [type=int_parsing, input_value='abc', input_type=str]",
    "host\n  Field required [type=missing, input_value=«{'user': 'a', 'pa...finch'}», input_type=dict]",
    "Field error in object 'form' on field 'password': rejected value [«finch»]; codes [Size]",
    '"apiKey" with value "«finch»" fails to match the required pattern',
    'Path `password` (`«finch»`) is shorter than the minimum allowed length (8).',
    "«'finch'» is too short\n\nFailed validating 'minLength'\n\nOn instance['password']:\n    «'finch'»",
    '[{"value":"«finch»","msg":"Too short","path":"password"},{"value":"x","path":"city"}]',
    "[{'type': 'string_too_short', 'loc': ('body', 'password'), 'input': '«finch»', 'ctx': {'min_length': 8}}]",
    "Invalid header value b'«finch\\n»'",
  ],
  commands: [
    'Command failed: mysqldump -h db -u root -p«finch» shop',
    "Command '['mysql', '-uroot', '-p«finch»', 'shop']' returned non-zero exit status 1.",
    "Command '['redis-cli', '-a', '«finch»', 'ping']' timed out",
    'sshpass -p «finch» ssh -p 2222 host',
    "docker login -u ci -p '«two words»' registry.example",
    'curl -u ci:«finch» https://a.example',
    'spawn ["vault", "--token", "«finch»", "--verbose"]',
    'AUTH «finch»',
    'hello 3 auth «default finch9»',
    "ReplyError: WRONGPASS { command: { name: 'auth', args: [« 'finch' »] } }",
    "#0 /app/db.php(12): PDO->__construct('«mysql:host=db»', '«root»', '«fin'ch»', Array)\n#1 {main}",
  ],
  'printed pairs': [
    "bad headers [(b'x-api-key', b'«finch»'), (b'accept', b'*/*')]",
    'SELECT 1 [["reset_token", "«finch»"], ["LIMIT", 1]]',
    '{badmatch,[{password,<<"«finch»">>}]}',
    '\u001b[36mpassword\u001b[0m=\u001b[35m«finch»\u001b[0m',
  ],
  'links and grants': [
    'GET https://a.example/accounts/reset/MQ/«c3k1ab-9f2e7d1c0b4a49e8a6c5»/ failed',
    'No route matches /invitations/«Zx_k-TqLmWvRbN4yHsPd»/accept',
    'Refused code=«SplxlOBeZQQYbYS6WxSbIA»&grant_type=authorization_code',
    '400 {"code":"«4/0AX4XfWh7kq2Lm9Zt»"}',
  ],
};

describe.each(Object.entries(MESSAGES))('%s', (_, messages) => {
  it.each(messages)('%s', (marked) => {
    const expected = marked.replace(/«.*?»/gs, '[Filtered]').replace(/\p{Cc}\[\d+m/gu, '');
    expect(scrubbed(marked.replace(/[«»]/g, ''))).toBe(expected);
    expect(scrubbed(expected)).toBe(expected);
  });
});

it.each([
  'INSERT INTO t (a, b, c) VALUES (%s, :b, now())',
  'update "users" set "password" = $1 where "id" = $2',
  'Key (slug)=(attic) already exists.',
  "Duplicate entry 'attic' for key 'rooms.slug'",
  'expected one of the values (red, green)',
  "missing fields: ['password', 'email']",
  'ERR AUTH <password> called without any password configured',
  'AUTH failed for this client',
  'auth state changed',
  'mysql -u root -p shop',
  'mkdir -p build && psql -p 5432',
  'GET /password/reset-instructions-sent',
  'at /app/src/login/LoginFormController2.tsx:12:3',
  'GET /orders/3f9a7c1e5b2d48069e7f1a3c5b7d9e0f',
  '{"code":"ERR_HTTP2_STREAM_CANCEL"} code=resource_already_exists',
  'Bad password: check your settings',
])('spares %s', (text) => expect(scrubbed(text)).toBe(text));

it('stores no argument of a PHP trace that was logged', () => {
  const message = `PHP Fatal error:  Uncaught PDOException: refused in /app/db.php:12
Stack trace:
#0 /app/db.php(12): PDO->__construct('mysql:host=db', 'root', 'finch')
#1 /app/index.php(3): connect('finch')
#2 {main}`;
  const { event } = receive({ platform: 'php', message });
  expect(JSON.stringify(event)).toContain('PDO->__construct');
  expect(JSON.stringify(event)).not.toContain('finch');
});

const F = '[Filtered]';
it.each([
  [{ 'db.params': ['finch', 3, null] }, { 'db.params': [F, 3, null] }],
  [{ 'db.query.parameter.0': 'finch' }, { 'db.query.parameter.0': F }],
  [
    { sql: 'select 1 where a = %s', params: ['finch'] },
    { sql: 'select 1 where a = %s', params: [F] },
  ],
  [
    { query: 'boots', params: ['red'] },
    { query: 'boots', params: ['red'] },
  ],
  [
    { property: 'password', value: 'finch' },
    { property: 'password', value: F },
  ],
  [
    { loc: ['body', 'password'], input: 'finch' },
    { loc: ['body', 'password'], input: F },
  ],
  [
    { grant_type: 'authorization_code', code: 'abc' },
    { grant_type: 'authorization_code', code: F },
  ],
  [{ code: 'SplxlOBeZQQYbYS6WxSbIA' }, { code: F }],
  [{ 'url.query': 'key=finch&page=2' }, { 'url.query': `key=${F}&page=2` }],
  [{ code: 'SUMMER25' }, { code: 'SUMMER25' }],
  [
    ['/usr/bin/mysqldump', '-pfinch', 'shop'],
    ['/usr/bin/mysqldump', `-p${F}`, 'shop'],
  ],
  [
    ['docker', 'login', '-p', 'finch'],
    ['docker', 'login', '-p', F],
  ],
  [
    ['AUTH', 'default', 'finch'],
    ['AUTH', F, F],
  ],
])('stores %j as %j', (data, expected) => expect(stored(data)).toEqual(expected));
