import { encodedMappings, presortedDecodedMap, TraceMap, traceSegment } from '@jridgewell/trace-mapping';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { readMappings } from '../../../src/symbolicate/javascript/mappings.ts';

it('finds the same segment of a source map as trace-mapping does', () => {
  const column = fc.nat(20);
  const origin = [fc.nat(3), fc.nat(100_000), fc.nat(500)];
  const segment = fc.oneof(
    fc.tuple(column),
    fc.tuple(column, ...origin),
    fc.tuple(column, ...origin, fc.nat(9)),
  );
  fc.assert(
    fc.property(fc.array(fc.array(segment), { maxLength: 4 }), fc.nat(4), column, (lines, line, at) => {
      const map = { version: 3, names: [], sources: [] };
      const mappings = encodedMappings(presortedDecodedMap({ ...map, mappings: lines }));
      const [generatedColumn, source, ...rest] =
        traceSegment(new TraceMap({ ...map, mappings }), line, at) ?? [];
      expect(readMappings(mappings).at({ line, column: at })).toEqual(
        source === undefined
          ? undefined
          : { generatedColumn, source, line: rest[0], column: rest[1], name: rest[2] ?? -1 },
      );
    }),
    { numRuns: 1000 },
  );
});
