// An export is gzipped JSON lines: a header, then for each table a section line and its rows, then an end line.
import { z } from 'zod';
import type { AnyRow } from '../store/dialect.ts';

export const FORMAT = 'essence-relay-export';
/** Of the lines themselves. The tables in them are told by `migrations`. */
export const FORMAT_VERSION = 1;

/** All that every version of the header has. */
export const signature = z.object({ format: z.literal(FORMAT), version: z.int() });
export const header = signature.extend({ release: z.string(), migrations: z.array(z.string()) });

const section = z.object({ table: z.string(), columns: z.array(z.string()).min(1) });
const cell = z.union([z.string(), z.number(), z.null(), z.object({ base64: z.string() })]);
/** `lastIds` has the highest id that each table has given out. */
const end = z.object({ rows: z.int(), lastIds: z.record(z.string(), z.int().min(0)) });
export const line = z.union([z.array(cell), section, end]);

export type Header = z.infer<typeof header>;
export type Line = z.infer<typeof line>;
type Cell = z.infer<typeof cell>;

export function toCell(value: AnyRow[string]): Cell {
  if (!(value instanceof Uint8Array)) return value;
  return { base64: Buffer.from(value.buffer, value.byteOffset, value.length).toString('base64') };
}

export function fromCell(value: Cell): AnyRow[string] {
  return value !== null && typeof value === 'object' ? Buffer.from(value.base64, 'base64') : value;
}

/** Hears of each row that is copied. */
export type OnRow = (table: string) => void;
