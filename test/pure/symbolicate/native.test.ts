import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { storeDebugFile } from '../../../src/artifacts/debug-files/unpack.ts';
import { normalizeEvent } from '../../../src/event/normalize.ts';
import { Problem } from '../../../src/problem.ts';
import { plainName } from '../../../src/symbolicate/native/names.ts';
import { damaged } from '../../support/damage.ts';
import { FIXTURES } from '../../support/paths.ts';

const ID = '0123456789abcdef0123456789abcdef';
const fixture = (path) => readFileSync(join(FIXTURES, 'debug-files', path));

/** The kind that an upload is stored as. */
async function kindOf(bytes, debugId) {
  let stored = 'unread';
  const file = {
    size: bytes.length,
    async *read(start, end) {
      yield bytes.subarray(start, end);
    },
  };
  await storeDebugFile(
    file,
    { name: 'shop', debugId },
    {
      addInParts: async ({ kind }) => {
        stored = kind;
      },
    },
  );
  return stored;
}

describe('the reader of object headers', () => {
  const universal = fixture('headers/universal');
  // The first architecture's LC_UUID: a command of type 0x1b and 24 bytes.
  const uuidAt = universal.indexOf(Buffer.from('1b00000018000000', 'hex')) + 8;
  const firstSlice = universal.subarray(
    universal.readUInt32BE(16),
    universal.readUInt32BE(16) + universal.readUInt32BE(20),
  );

  it.each([
    ['an ELF debug file', fixture('native-shop/shop.debug'), 'object-with-lines'],
    ['a stripped ELF file', fixture('native-shop/shop'), 'object-with-nothing'],
    ['a 32-bit ARM ELF file', fixture('headers/arm.so'), 'object-with-lines'],
    ['a dSYM', firstSlice, 'object-with-lines'],
    ['a universal dSYM', universal, 'object-with-lines'],
    ['a PE file', fixture('headers/main.exe'), 'object-with-nothing'],
  ])('knows %s, and refuses a damaged one only in plain words', async (_, bytes, kind) => {
    const debugId = universal.toString('hex', uuidAt, uuidAt + 16);
    expect(await kindOf(bytes, debugId)).toBe(kind);

    // Headers are at a file's two ends, and at the start of each architecture.
    const places = fc.oneof(
      fc.nat(64),
      fc.nat(1200),
      fc.nat(2500).map((back) => Math.max(bytes.length - 1 - back, 0)),
      fc.nat(900).map((at) => uuidAt - 40 + at),
    );
    let refusals = 0;
    await fc.assert(
      fc.asyncProperty(damaged(bytes, places), async (changed) => {
        await kindOf(changed, debugId).catch((error) => {
          if (!(error instanceof Problem)) throw error;
          expect(error.message).toMatch(/cut short or damaged|is no ELF|architectures has/);
          refusals++;
        });
      }),
      { numRuns: 500 },
    );
    expect(refusals).toBeGreaterThan(100);
  });

  it('takes the formats that it does not read, so that an upload of a whole folder succeeds', async () => {
    for (const start of ['MODULE Linux x86_64', '\0asm\x01', 'BSJB', '["Cart","a"]'])
      expect(await kindOf(Buffer.from(start), ID)).toBe('unread');
  });
});

describe("a frame's address", () => {
  const images = [
    {
      type: 'macho',
      debug_id: `${ID}-1`,
      code_file: '/private/Shop.app/Shop',
      image_addr: '0xffff000000001000',
      image_size: 4096,
    },
    { type: 'elf', debug_id: 'f'.repeat(32), code_file: 'libapp.so', image_addr: 8192 },
  ];
  const addresses = (frames, fields) => {
    const raw = {
      exception: [{ type: 'SIGSEGV', stacktrace: { frames: frames.toReversed(), ...fields } }],
      debug_meta: { images },
    };
    const arrival = { receivedAt: 0, drift: 0, earliest: 0, clientAddress: null };
    return normalizeEvent(ID, raw, arrival).exceptions[0].frames.map(({ address }) => address);
  };
  const at = (...all) => all.map((instruction_addr) => ({ instruction_addr }));

  it('is relative to the image that holds it, in all 64 bits', () => {
    expect(
      addresses([
        ...at('0xFFFF000000001001', '0xffff000000002000', '8200'),
        { instruction_addr: '0x10', addr_mode: 'rel:0' },
      ]),
    ).toEqual([
      { image: 'Shop', offset: '0x1', debugId: ID, isReturn: false },
      { image: null, offset: '0xffff000000002000', debugId: null, isReturn: true },
      { image: 'libapp.so', offset: '0x8', debugId: 'f'.repeat(32), isReturn: true },
      { image: 'Shop', offset: '0x10', debugId: ID, isReturn: true },
    ]);
  });

  it.each([
    [{ registers: { pc: '0x10' } }, [false, true]],
    [{ registers: { pc: '0x99' } }, [true, true]],
    [{ instruction_addr_adjustment: 'all' }, [true, true]],
    [{ instruction_addr_adjustment: 'none' }, [false, false]],
  ])('is a return address as %j says', (fields, expected) => {
    expect(addresses(at('0x10', '0x20'), fields).map(({ isReturn }) => isReturn)).toEqual(expected);
  });
});

describe("a function's name", () => {
  it.each([
    ['shop::Cart::line_total(int) const', 'shop::Cart::line_total'],
    ['std::vector<int, std::allocator<int> >::at(unsigned long)', 'std::vector::at'],
    ['unsigned int* shop::first<unsigned int>(void (*)(int))', 'shop::first'],
    ['(anonymous namespace)::label[abi:cxx11](int) (.cold)', 'label'],
    [
      'shop::Cart::total() const::{lambda(int)#1}::operator()(int) const',
      'shop::Cart::total::{lambda}::operator()',
    ],
    ['shop::Money::operator<(shop::Money const&) const', 'shop::Money::operator<'],
    ['shop::Money::operator bool() const', 'shop::Money::operator bool'],
    ['total.part.0', 'total'],
    ['-[Cart totalWith:]', '-[Cart totalWith:]'],
    ['_$LT$shop..Cart$u20$as$u20$core..fmt..Display$GT$::fmt::h0123456789abcdef', 'shop::Cart::fmt'],
    ['<shop::Cart>::total', 'shop::Cart::total'],
    ['Cart.total.<anonymous closure>', 'Cart.total.<anonymous closure>'],
  ])('%s reads %s', (demangled, plain) => {
    expect(plainName(demangled)).toBe(plain);
  });
});
