import { describe, expect, it } from 'vitest';
import { CHAT_FORMATS } from '../../../src/forward/chat-formats.ts';

const link = { label: 'Open', url: 'http://127.0.0.1/issues/1' };
const stringsOf = (value) =>
  typeof value === 'object' ? Object.values(value).flatMap(stringsOf) : [String(value)];

describe.each(Object.entries(CHAT_FORMATS))('a message for %s', (_, { format }) => {
  it.each([
    ['<!channel> <@U123> <#C1>', /<[!@#]/],
    ['@everyone @here', /@\w/],
    ['<at>Ann</at>', /<at>/],
    ['<https://a.invalid|click> mailto:x', /:\/\/|mailto:x/],
    ['[click](//a.invalid)', /\]\(/],
    ['www.shop.invalid or 192.0.2.1', /\w\.invalid|www\.\w|192\.0\.2\.1/],
    ['one\n# heading', /\n# heading/],
  ])('makes no mention or link of %j', (text, live) => {
    const strings = stringsOf(format({ title: text, lines: [text], link })).filter(
      (string) => !string.includes(link.url),
    );
    expect(strings.filter((string) => live.test(string))).toEqual([]);
  });

  it('leaves ordinary text as it is', () => {
    const line = 'At src/cart.ts:12, only in Safari 16.6';
    expect(stringsOf(format({ title: 'TypeError in total', lines: [line], link }))).toContain(line);
  });
});

it.each([
  ['http://localhost:8787/issues/1', false],
  ['http://[::1]:8787/issues/1', false],
  ['https://errors.shop.example/issues/1', true],
])('Discord gets %s as a link: %s', (url, linked) => {
  const [embed] = CHAT_FORMATS.discord.format({
    title: 'New',
    lines: ['x'],
    link: { label: 'Open', url },
  }).embeds;
  expect([embed.url, embed.description.includes(url)]).toEqual([linked ? url : undefined, !linked]);
});
