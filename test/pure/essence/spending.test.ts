import { describe, expect, it } from 'vitest';
import { buildEssence } from '../../../essence/index.ts';
import { renderList } from '../../../essence/render/list.ts';
import { errorEvent, frame } from '../../support/events.ts';
import { factsOf, NOW } from '../../support/facts.ts';
import { realTokens } from '../../support/tokenizers.ts';

const linesOf = (event, facts) =>
  buildEssence(factsOf({ ...event, timestamp: NOW / 1000 }, facts), NOW).text.text.split('\n');

describe('the request line', () => {
  const requestLine = (failing, request) =>
    linesOf(
      errorEvent({
        frames: [frame('src/stay.js', 'price', 4, failing)],
        request: { method: 'POST', url: 'https://shop.example/stay', ...request },
      }),
    ).find((line) => line.startsWith('request '));
  const padding = Object.fromEntries(Array.from({ length: 40 }, (_, n) => [`field${n}`, n]));

  it('keeps a line break and a run of spaces', () => {
    expect(requestLine('parse(body.code);', { data: { code: 'AB\n12  3' } })).toContain(
      String.raw`{code:'AB\\n12  3'}`,
    );
  });

  it('leads with the key that the failing line reads, however deep and late it stands', () => {
    const request = { query_string: padding, data: { ...padding, stay: { ...padding, nights: -3 } } };
    expect(requestLine('return new Array(input.nights);', request)).toContain('{stay:{nights:-3,field0:0');
  });

  it.each([
    ["return req.headers['x-tenant'].trim();", 'header {x-tenant:globex}'],
    ["return tenants[request.META['HTTP_X_TENANT']]", 'header {HTTP_X_TENANT:globex}'],
    ['return connect(host);', '/stay"'],
  ])('shows only the header that `%s` reads', (failing, shown) => {
    const line = requestLine(failing, { headers: { Host: 'shop.example', 'X-Tenant': 'globex' } });
    expect(line).toContain(shown);
    expect(line).not.toContain('shop.example');
  });
});

it("shows the issue's own deploy and a later one, and not the one before", () => {
  const deploy = (version, minutes) => ({
    kind: 'deploy',
    version,
    environment: 'production',
    at: NOW - minutes * 60_000,
  });
  const lines = linesOf(errorEvent({ release: 'v2' }), {
    changes: [deploy('v3', 1), deploy('v2', 5), deploy('v1', 60)],
  });
  expect(lines.flatMap((line) => /^deploy .*"(v\d)/.exec(line)?.[1] ?? [])).toEqual(['v3', 'v2']);
});

it('keeps in each row of a list the words that tell it from the others', () => {
  const start = 'Could not work out the total of the order in the basket of the visitor, because it has no';
  const issues = ['currency', 'address', 'discount'].map((word, index) => ({
    shortId: `STOREFRONT-${index}`,
    title: 'TotalError in OrderTotalCalculator.calculate',
    exceptionValue: { trust: 'untrusted', value: `${start} ${word}` },
    ...{ status: 'ONGOING', events: 1200, usersAffected: 300, lastSeen: new Date(NOW).toISOString() },
  }));
  const rows = renderList({ issues, nextCursor: null }, NOW).split('\n').slice(1);
  expect(rows.map((row) => /(\w+)" \|/.exec(row)?.[1])).toEqual(['currency', 'address', 'discount']);
  for (const row of rows) expect(realTokens(`${row}\n`)).toBeLessThanOrEqual(50);
});
