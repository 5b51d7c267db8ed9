import { describe, expect, it } from 'vitest';
import { createScrubber } from '../../../src/event/scrub/scrubber.ts';
import { errorEvent, frame, newId } from '../../support/events.ts';
import { useRelay } from '../../support/relay.ts';

const scrub = createScrubber({ fields: [], exempt: [], keepEmails: false, keepIps: false });

describe('text', () => {
  it.each([
    ['login failed for password=hunter2&next=/', 'login failed for password=[Filtered]&next=/'],
    ['{"user":"a","apiKey":"abc \\" def"}', '{"user":"a","apiKey":"[Filtered]"}'],
    ["{'client_secret': 'abc'}", "{'client_secret': '[Filtered]'}"],
    ['body: "{\\"password\\":\\"abc\\",\\"n\\":1}"', 'body: "{\\"password\\":\\"[Filtered]\\",\\"n\\":1}"'],
    [
      'GET /cb?url=https://a.example/?access_token=abc',
      'GET /cb?url=https://a.example/?access_token=[Filtered]',
    ],
    ['user[password]=abc', 'user[password]=[Filtered]'],
    ['user%5Bpassword%5D=abc&a=1', 'user%5Bpassword%5D=[Filtered]&a=1'],
    ['<Login><ns:Password>two words</ns:Password>', '<Login><ns:Password>[Filtered]</ns:Password>'],
    ['<input name="password" value="abc">', '<input name="password" value="[Filtered]">'],
    ['name="password"\r\n\r\ntwo words\r\n--x', 'name="password"\r\n\r\n[Filtered]\r\n--x'],
    ['Key (api_key)=(abc) already exists', 'Key (api_key)=([Filtered]) already exists'],
    ['Incorrect API key: abc123', 'Incorrect API key: [Filtered]'],
    ['password: swordfish was refused', 'password: [Filtered] was refused'],
    ["ALTER USER a WITH PASSWORD 'abc'", "ALTER USER a WITH PASSWORD '[Filtered]'"],
    ['curl -s -u admin:abc /x', 'curl -s -u admin:[Filtered] /x'],
    [`/cb?code=${'a1'.repeat(10)}&state=1`, '/cb?code=[Filtered]&state=1'],
    [`https://${'a1'.repeat(10)}@git.example/a.git`, 'https://[Filtered]@git.example/a.git'],
    ['POST https://api.telegram.org/bot12:AAH-b/send failed', 'POST https://[Filtered] failed'],
    ['authorization: ApiKey abc123', 'authorization: [Filtered]'],
    ['mysql --password abc -h db', 'mysql --password [Filtered] -h db'],
    ['Authorization: Bearer abc.123-def', 'Authorization: [Filtered]'],
    ['sent Bearer abc123def to it', 'sent Bearer [Filtered] to it'],
    ['Cookie: a=1; theme=dark', 'Cookie: [Filtered]'],
    ['postgres://app:p@ss@db.internal/shop', 'postgres://app:[Filtered]@db.internal/shop'],
    [`key sk_live_${'a1'.repeat(12)} refused`, 'key [Filtered] refused'],
    ['jwt eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln expired', 'jwt [Filtered] expired'],
    ['-----BEGIN RSA PRIVATE KEY-----\nMIIE\n-----END RSA PRIVATE KEY----- bad', '[Filtered] bad'],
    ['card 4242 4242 4242 4242 or 378282246310005.', 'card [Filtered] or [Filtered].'],
    ['no account for first.last+x@example.co.uk.', 'no account for [email].'],
    ['from 203.0.113.9:51234 and 2001:db8::7', 'from [ip]:51234 and [ip]'],
  ])('%s', (text, scrubbed) => expect(scrub.text(text)).toBe(scrubbed));

  it.each([
    'author=ada max_tokens=4096 token_count: 12',
    'Unexpected token: EOF',
    'JsonWebTokenError: malformed',
    'getToken: request failed with 500',
    'at refresh (src/token.ts:12:3)',
    'usage: login <password> now',
    'duplicate key: id',
    '/cart?code=WINTER10',
    'npm_config_user_agent_string is unset',
    'sent api_key=undefined',
    'Basic authentication failed',
    'connect ECONNREFUSED 10.0.0.5:5432',
    'Chrome/156.0.0.0 shop@2.14.0 logo@2x.png Version=4.0.1.2',
    'order 1798213112576 and 4242424242424241',
    'Auth::check() at 2026:12:25',
  ])('keeps %s', (text) => expect(scrub.text(text)).toBe(text));
});

it('fields are judged by the words of their names', () => {
  const secret = [
    'password',
    'newPassword2',
    'X-Api-Key',
    'Authorization',
    'Set-Cookie',
    'authToken',
    'AWS_SECRET_ACCESS_KEY',
    'card_number',
    'cvv',
    'sessionid',
    'passWord',
    'contraseña',
    'recovery_code',
    'STRIPE_KEY',
  ];
  const plain = [
    'author',
    'authority',
    'max_tokens',
    'tokenizer',
    'cacheKey',
    'CACHE_KEY',
    'status_code',
    'passenger',
    'shipping',
    'token_type',
    'description',
  ];
  const scrubbed = scrub.data(Object.fromEntries([...secret, ...plain].map((key) => [key, 'x'])));
  expect(Object.keys(scrubbed).filter((key) => scrubbed[key] === '[Filtered]')).toEqual(secret);
});

it('a secret is found beside its name in pairs, arguments and name-value objects', () => {
  expect(
    scrub.json([[['token', 'a']], ['run', '--api-key', 'a', '-v'], { name: 'password', value: 'a' }]),
  ).toEqual([
    [['token', '[Filtered]']],
    ['run', '--api-key', '[Filtered]', '-v'],
    { name: 'password', value: '[Filtered]' },
  ]);
});

it('source loses a literal secret and keeps its code', () => {
  expect(scrub.sourceLine("connect({ password: 'hunter2', token: env.TOKEN });")).toBe(
    "connect({ password: '[Filtered]', token: env.TOKEN });",
  );
});

it.each([
  'throw new Error("Invalid password: " + reason + "!");',
  "await fetch(url, { credentials: 'include' });",
  "if (token === 'expired') return;",
  'url = f"/reset?token={token}"',
])('source such as %s stays as it was written', (line) => expect(scrub.sourceLine(line)).toBe(line));

describe('through the relay', () => {
  const relay = useRelay();

  async function everythingServed(project) {
    const [{ issueId }] = await project.issues();
    const routes = ['essence?format=text', 'essence?', 'frames?', 'event?', 'trace?', 'logs?'];
    const answers = await Promise.all(
      routes.map((route) => relay.api('GET', `/v1/issues/${issueId}/${route}&reveal=true&maxTokens=20000`)),
    );
    return answers.map(({ text }) => text).join('\n');
  }

  it('nothing secret or personal is served, from any part of an event, span, log or feedback', async () => {
    const project = await relay.createProject();
    const trace = { trace_id: newId(), span_id: 'a'.repeat(16) };
    const sentence = 'as user@example.com with password=hunter2';
    const data = { token: 'hunter2', note: sentence, author: 'kept-author' };
    const event = errorEvent({
      value: sentence,
      frames: [frame('src/a.js', 'login', 1, 'check(token);', { vars: data })],
      user: { id: 7, email: 'user@example.com', ip_address: '127.0.0.9' },
      request: {
        url: 'https://admin:hunter2@shop.example.com/a?key=hunter2&page=2',
        headers: {
          Cookie: 'a=hunter2',
          'X-Forwarded-For': '127.0.0.9',
          Referer: 'https://a.example/?token=hunter2',
        },
        cookies: { theme: 'hunter2' },
        data: 'name=a&password=hunter2',
      },
      breadcrumbs: [{ message: sentence, data }],
      contexts: { trace, custom: data },
      extra: data,
      tags: data,
    });
    await project.sendItems(
      ['event', event],
      [
        'span',
        {
          items: [{ ...trace, name: sentence, status: 'error', attributes: { token: { value: 'hunter2' } } }],
        },
      ],
      ['log', { items: [{ ...trace, body: sentence, attributes: { token: { value: 'hunter2' } } }] }],
      ['user_report', { event_id: event.event_id, email: 'user@example.com', comments: sentence }],
    );

    const served = await everythingServed(project);
    expect(served).not.toMatch(/hunter2|user@example|127\.0\.0\.9/);
    expect(served).toContain('kept-author');
    expect(served.match(/as \[email\] with password=\[Filtered\]/g).length).toBeGreaterThan(8);
  });

  it('a project adds and exempts names, and may keep addresses', async () => {
    const project = await relay.createProject({
      scrub: { fields: ['tax id'], exempt: ['page_token'], keepEmails: true },
    });
    await project.send(
      errorEvent({ extra: { customerTaxId: 'DE123', pageToken: 'page-2', owner: 'user@example.com' } }),
    );
    const served = await everythingServed(project);
    expect(served).not.toContain('DE123');
    expect(served).toMatch(/page-2.*user@example\.com/s);
  });
});
