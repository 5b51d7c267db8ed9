import { buffer } from 'node:stream/consumers';
import { gunzipSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { parseEnvelope } from '../../../envelope/index.ts';
import { outlineOf } from '../../../src/forward/rewrite.ts';

const item = fc.record({
  size: fc.oneof(fc.nat(3), fc.nat(300_000)),
  sized: fc.boolean(),
  kept: fc.boolean(),
});

it('streams the chosen items of a large envelope byte for byte', async () => {
  await fc.assert(
    fc.asyncProperty(
      fc.array(item, { maxLength: 5 }),
      fc.constantFrom('', '\n', '\n \n'),
      async (others, ending) => {
        const items = [
          { size: 1_100_000, sized: true, kept: true },
          ...others,
          { size: 5, sized: false, kept: true },
        ];
        const lines = items.map(
          ({ size, sized }, n) =>
            `\n${JSON.stringify({ type: `t${n}`, length: sized ? size : undefined })}\n${''.padEnd(size, sized ? 'a\n' : 'b')}`,
        );
        const sent = Buffer.from(`{"old":1}${lines.join('')}${ending}`);
        const outline = await outlineOf({ body: gzipSync(sent, { level: 1 }), encoding: 'gzip' });
        const written = parseEnvelope(
          gunzipSync(await buffer(await outline.write({ new: 1 }, (n) => items[n].kept))),
        );

        const plain = ({ headers, payload }) => [headers, Buffer.from(payload).toString()];
        expect(written.headers).toEqual({ new: 1 });
        expect(written.items.map(plain)).toEqual(
          parseEnvelope(sent)
            .items.filter((_, n) => items[n].kept)
            .map(plain),
        );
      },
    ),
    { numRuns: 15 },
  );
});
