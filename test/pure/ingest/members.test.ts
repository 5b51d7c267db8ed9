import fc from 'fast-check';
import { expect, it } from 'vitest';
import { readJsonObject } from '../../../envelope/index.ts';
import { membersOf, objectOf } from '../../../src/ingest/members.ts';

const seeded = { seed: 16, numRuns: 500 };
const objects = fc.dictionary(fc.string({ unit: 'grapheme' }), fc.jsonValue({ stringUnit: 'binary' }));
const parsed = (members) => members && readJsonObject(objectOf(members));

it("finds an object's members, however it is spaced", () => {
  fc.assert(
    fc.property(
      objects,
      fc.constantFrom('', ' ', '\r\n\t'),
      fc.constantFrom('', '\ufeff'),
      (value, space, mark) => {
        const json = Buffer.from(`${mark}${space}${JSON.stringify(value, null, space)}${space}`);
        const members = membersOf(json);
        expect(members.map(({ key }) => key)).toEqual(Object.keys(value));
        expect(parsed(members)).toEqual(readJsonObject(json));
      },
    ),
    seeded,
  );
});

it('reads damaged JSON as a parser does, or not at all', () => {
  const damage = fc.constantFrom('', '"', '\\', ',', '{', '}', '[', ']', ':', ' ');
  fc.assert(
    fc.property(objects, fc.nat(), fc.nat(2), damage, (value, place, removed, added) => {
      const text = JSON.stringify(value);
      const at = place % text.length;
      const json = Buffer.from(text.slice(0, at) + added + text.slice(at + removed));
      expect(parsed(membersOf(json)) ?? undefined).toEqual(readJsonObject(json));
    }),
    { ...seeded, numRuns: 3000 },
  );
});

it('reads a key that is written with escapes', () => {
  expect(membersOf(Buffer.from('{"\\u0075ser":NaN}'))).toMatchObject([{ key: 'user' }]);
});
