import { describe, expect, it } from 'vitest';
import { errorEvent, frame } from '../../support/events.ts';
import { receive } from '../../support/receive.ts';

const scrubbed = (value) => receive(errorEvent({ value })).event.exceptions[0].value;

/** A copy of `value` for each of its strings and keys, with `text` added to that one. */
function* planted(value, text) {
  if (typeof value === 'string') yield* [`${value} ${text}`, `/reset/${text}/${value}`, text];
  if (typeof value !== 'object') return;
  const copy = (changes) => Object.assign(Array.isArray(value) ? [...value] : { ...value }, changes);
  for (const [key, entry] of Object.entries(value))
    for (const changed of planted(entry, text)) yield copy({ [key]: changed });
  if (!Array.isArray(value)) yield copy({ [text]: 'x' });
}

describe('a secret is stored from no position of an event', () => {
  const stacktrace = {
    frames: [
      frame('a.js', 'run', 1, 'run()', {
        abs_path: 'https://a.example/a.js',
        module: 'a',
        vars: { a: ['b'] },
      }),
      { function: '<A as B>::c', package: 'lib', instruction_addr: '0x20' },
    ],
  };
  const mechanism = { type: 'generic', meta: { errno: { number: '2' } } };
  const event = {
    ...Object.fromEntries(
      'platform logger transaction release dist environment server_name level'
        .split(' ')
        .map((key) => [key, 'a']),
    ),
    logentry: { message: 'a %s', params: ['b'] },
    fingerprint: ['a'],
    exception: [{ value: 'Cause: a' }, { type: 'A', module: 'a', value: 'b', mechanism, stacktrace }],
    threads: [{ name: 'main', stacktrace }],
    breadcrumbs: [{ type: 'a', category: 'b', message: 'c', data: { d: 'e' } }],
    request: {
      method: 'GET',
      url: 'https://a.example/',
      query_string: 'a=b',
      headers: { a: 'b' },
      data: { a: 'b' },
    },
    user: { id: 'a', username: 'b' },
    tags: { a: 'b' },
    contexts: { a: { b: 'c' } },
    extra: { a: ['b'], version: 'c', to: 'd' },
    debug_meta: { images: [{ type: 'elf', debug_id: 'a', code_file: 'lib', image_addr: '0x10' }] },
  };

  it.each(['sk_live_4fakefake9', 'password="fakefake9"'])('%s', (secret) => {
    const stored = [...planted(event, secret)].map((payload) => JSON.stringify(receive(payload).event));
    expect(stored.length).toBeGreaterThan(200);
    expect(stored.flatMap((text) => text.match(/.{0,40}fakefake9/g) ?? [])).toEqual([]);
  });

  it("nor an email address or an account's name from a frame's file", () => {
    const frames = [
      { filename: 'https://a.example/reset/alice@example.com/x', lineno: 1 },
      { filename: 'file:///Users/alice/shop/a.js', lineno: 1 },
      { filename: 'app:///home/alice/b.js', lineno: 1 },
      { package: 'C:\\Users\\alice\\shop.exe' },
    ];
    expect(JSON.stringify(receive(errorEvent({ frames })).event)).not.toContain('alice');
  });

  it('nor from a message that starts with its name', () => {
    expect(
      JSON.stringify(receive({ exception: [{ value: 'password: hunter2secret' }] }).event),
    ).not.toContain('hunter2');
  });
});

it.each([
  [
    'POST https://chat.example/hooks/x8fake3kq1fake7zp0fake 500',
    'POST https://chat.example/hooks/[Filtered] 500',
  ],
  ['https://hooks.zapier.com/hooks/catch/123/abcd/', 'https://hooks.zapier.com/hooks/catch/[Filtered]'],
  ['{"rawKey":"abc"}', '{"rawKey":"[Filtered]"}'],
  ['no match for 219-09-9999', 'no match for [Filtered]'],
  ['nationalId=12345', 'nationalId=[Filtered]'],
  ["open '/home/maria/.config/a'", "open '/home/[user]/.config/a'"],
  ['C:\\Users\\Ann Lee\\a.ini is locked', 'C:\\Users\\[user]\\a.ini is locked'],
  ['password: hunter2 was rejected', 'password: [Filtered] was rejected'],
  ['blocked 31.0.15.46', 'blocked [ip]'],
])('scrubs %s', (text, expected) => expect(scrubbed(text)).toBe(expected));

it.each([
  'Invalid password: must be at least 12 characters',
  'password: required',
  'needs firmware 2.14.0.7',
  'upgraded from 4.1.2.7 to 4.1.2.9',
  'cannot clone git@github.com:shop/api.git',
  'GET /home/feed/2 failed',
  'no such file /home/node/app/a.js',
  'https://a.example/webhooks/stripe',
  'order 2026-12-0042',
])('spares %s', (text) => expect(scrubbed(text)).toBe(text));

it('spares a version by the name of its field', () => {
  const { event } = receive({ release: '1.2.3.4', contexts: { gpu: { driver_version: '31.0.15.46' } } });
  expect(event).toMatchObject({ release: '1.2.3.4', contexts: { gpu: { driver_version: '31.0.15.46' } } });
});
