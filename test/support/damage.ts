import fc from 'fast-check';

/** Copies of a file with some bytes overwritten, and perhaps cut short. `places` says where bytes may change. */
export function damaged(original, places = fc.nat(original.length - 1)) {
  const byte = fc.oneof(fc.nat(255), fc.constantFrom(0, 0xff, 0x0a, 0x20, 0x3a));
  const length = fc.oneof(fc.constant(original.length), fc.nat(original.length));
  return fc.tuple(fc.array(fc.tuple(places, byte), { maxLength: 8 }), length).map(([changes, kept]) => {
    const bytes = Buffer.from(original);
    for (const [at, value] of changes) bytes[at] = value;
    return bytes.subarray(0, kept);
  });
}
