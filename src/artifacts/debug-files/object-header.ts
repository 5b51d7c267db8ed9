// The headers of ELF, Mach-O and PE files, as far as it takes to tell whether a file is whole, what it is good for and
// where its code lies. llvm-symbolizer reads the rest.
import { refuse } from '../archive.ts';

export interface ReadableFile {
  size: number;
  /** Only called for ranges within the file. */
  slice(start: number, end: number): Promise<Buffer>;
}

export interface ObjectHeader {
  /** The most that it can tell of an address. */
  holds: 'lines' | 'symbols' | 'nothing';
  /** The address in the file's own terms of the image's first byte. */
  base: bigint;
  /** Where its instructions are, in the same terms. */
  code: { start: bigint; size: bigint }[];
  /** The length of the processor's shortest instruction. */
  alignment: 1 | 2 | 4;
  /** The file name of the PDB that a PE file's lines are in. */
  pdbName?: string;
  /** The sections of an ELF file that are compressed with zstd. */
  zstd?: CompressedSection[];
}

export interface CompressedSection {
  start: number;
  size: number;
  /** What to write into the file so that the section is this plain range instead. */
  repoint(start: number, size: number): { at: number; bytes: Buffer };
}

/** Numbers and names in a range of a file. One that lies outside the range throws a RangeError. */
interface Fields {
  u16(at: number): number;
  u32(at: number): number;
  /** An unsigned number of 4 or 8 bytes. */
  word(at: number, bytes: number): bigint;
  text(at: number, length: number): string;
  hex(at: number, length: number): string;
}

/** Real headers take kilobytes, and a table of 65,535 sections takes this. */
const MAX_TABLE_BYTES = 4 * 1024 * 1024;

const FORMATS: [name: string, magic: RegExp, read: (file: ReadableFile) => Promise<ObjectHeader>][] = [
  ['ELF', /^7f454c46/, readElf],
  ['Mach-O', /^c[ef]faedfe/, readMachO],
  ['PE', /^4d5a/, readPe],
];

/** Undefined for a file of another format. A damaged one is refused. */
export async function readObjectHeader(file: ReadableFile): Promise<ObjectHeader | undefined> {
  const magic = (await file.slice(0, Math.min(4, file.size))).toString('hex');
  const [name, , read] = FORMATS.find(([, pattern]) => pattern.test(magic)) ?? [];
  return read && checked(name ?? '', () => read(file));
}

/** Refuses a PDB that has lost its end. */
export function checkPdb(file: ReadableFile): Promise<void> {
  return checked('PDB', async () => {
    const header = await fields(file, 0, 56);
    within(file, 0, header.u32(32) * header.u32(40));
  });
}

/** The range of a universal Mach-O file that holds the object with this debug id. */
export function findInUniversal(file: ReadableFile, debugId: string): Promise<[start: number, end: number]> {
  return checked('universal Mach-O', async () => {
    const count = (await fields(file, 0, 8, false)).u32(4);
    const table = await fields(file, 8, Math.min(count, 16) * 20, false);
    for (let index = 0; index < count; index++) {
      const [start, size] = [table.u32(index * 20 + 8), table.u32(index * 20 + 12)];
      within(file, start, size);
      const { commands, starts } = await loadCommands(partOf(file, start, start + size));
      if (starts.some((at) => commands.u32(at) === LC_UUID && commands.hex(at + 8, 16) === debugId))
        return [start, start + size];
    }
    throw refuse(`None of the universal Mach-O file's architectures has the debug id ${debugId}.`);
  });
}

export function partOf(file: ReadableFile, start: number, end: number): ReadableFile {
  return { size: end - start, slice: (from, to) => file.slice(start + from, start + to) };
}

async function checked<T>(format: string, read: () => Promise<T>): Promise<T> {
  try {
    return await read();
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw refuse(`The ${format} file is cut short or damaged: its headers point outside it. Build it again.`);
  }
}

function within(file: ReadableFile, start: number | bigint, length: number | bigint): void {
  if (length > 0 && Number(start) + Number(length) > file.size) throw new RangeError();
}

async function fields(
  file: ReadableFile,
  start: number | bigint,
  length: number,
  little = true,
): Promise<Fields> {
  within(file, start, length);
  if (length > MAX_TABLE_BYTES) throw new RangeError();
  const bytes = length > 0 ? await file.slice(Number(start), Number(start) + length) : Buffer.alloc(0);
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  return {
    u16: (at) => view.getUint16(at, little),
    u32: (at) => view.getUint32(at, little),
    word: (at, size) => (size === 8 ? view.getBigUint64(at, little) : BigInt(view.getUint32(at, little))),
    text: (at, size) => bytes.toString('utf8', at, at + size).replace(/\0.*/s, ''),
    hex: (at, size) => bytes.toString('hex', at, at + size),
  };
}

function words(values: bigint[], word: number, little: boolean): Buffer {
  const each = values.map((value) => Buffer.from(value.toString(16).padStart(2 * word, '0'), 'hex'));
  return Buffer.concat(little ? each.map((bytes) => bytes.reverse()) : each);
}

/** Where each entry of a table starts. */
const rows = (count: number, size: number): number[] => Array.from({ length: count }, (_, row) => row * size);

const ELF = {
  load: 1,
  executable: 1,
  symbolTable: 2,
  noBits: 8,
  arm: 40,
  arm64: 183,
  compressed: 0x800n,
  zstd: 2,
};
/** DWARF has about twenty kinds of section. */
const MOST_COMPRESSED = 64;

async function readElf(file: ReadableFile): Promise<ObjectHeader> {
  const ident = (await fields(file, 0, 6)).hex(4, 2);
  const [word, little] = [ident.startsWith('02') ? 8 : 4, ident.endsWith('01')];
  const header = await fields(file, 0, 40 + 3 * word, little);
  const table = async (which: 0 | 1) => {
    const sizes = 30 + 3 * word + 4 * which;
    const [size, count] = [header.u16(sizes), header.u16(sizes + 2)];
    const start = header.word(24 + word * (1 + which), word);
    return [await fields(file, start, size * count, little), rows(count, size)] as const;
  };

  const [segments, segmentRows] = await table(0);
  const loads = segmentRows
    .filter((at) => segments.u32(at) === ELF.load)
    .map((at) => ({
      start: segments.word(at + 2 * word, word),
      size: segments.word(at + 5 * word, word),
      flags: segments.u32(at + (word === 8 ? 4 : 24)),
    }));

  const [sections, sectionRows] = await table(1);
  const all = sectionRows.map((at) => ({
    name: sections.u32(at),
    type: sections.u32(at + 4),
    flagsAt: Number(header.word(24 + 2 * word, word)) + at + 8,
    flags: sections.word(at + 8, word),
    start: sections.word(at + 8 + 2 * word, word),
    size: sections.word(at + 8 + 3 * word, word),
  }));
  const present = all.filter(({ type }) => type !== ELF.noBits);
  for (const { start, size } of present) within(file, start, size);
  const { start = 0n, size = 0n } = all[header.u16(38 + 3 * word)] ?? {};
  const names = await fields(file, start, Math.min(Number(size), MAX_TABLE_BYTES));

  const zstd: CompressedSection[] = [];
  for (const section of present.filter(({ flags }) => flags & ELF.compressed).slice(0, MOST_COMPRESSED)) {
    // Its data follows a header of three words, which starts with the method.
    if (section.size < 3 * word || (await fields(file, section.start, 4, little)).u32(0) !== ELF.zstd)
      continue;
    zstd.push({
      start: Number(section.start) + 3 * word,
      size: Number(section.size) - 3 * word,
      // The flags, the address in memory, the start and the size
      repoint: (start, size) => ({
        at: section.flagsAt,
        bytes: words([section.flags ^ ELF.compressed, 0n, BigInt(start), BigInt(size)], word, little),
      }),
    });
  }

  const lines = present.some(({ name }) => /^\.z?debug_line$/.test(names.text(name, 16)));
  const symbols = present.some(({ type }) => type === ELF.symbolTable);
  return {
    holds: lines ? 'lines' : symbols ? 'symbols' : 'nothing',
    zstd,
    base: loads[0]?.start ?? 0n,
    code: loads.filter(({ flags }) => flags & ELF.executable),
    alignment: header.u16(18) === ELF.arm64 ? 4 : header.u16(18) === ELF.arm ? 2 : 1,
  };
}

const [LC_SEGMENT, LC_SYMTAB, LC_SEGMENT_64, LC_UUID] = [0x1, 0x2, 0x19, 0x1b];
const MACH_O = { magic64: 0xfeedfacf, arm: 12, executable: 4 };

async function loadCommands(file: ReadableFile) {
  const header = await fields(file, 0, 28);
  const word = header.u32(0) === MACH_O.magic64 ? 8 : 4;
  const commands = await fields(file, 24 + word, header.u32(20));
  const starts: number[] = [];
  for (let at = 0; starts.length < header.u32(16); at += Math.max(commands.u32(at + 4), 8)) starts.push(at);
  return { cpu: header.u32(4), word, commands, starts };
}

async function readMachO(file: ReadableFile): Promise<ObjectHeader> {
  const { cpu, word, commands, starts } = await loadCommands(file);
  const ofType = (...types: number[]) => starts.filter((at) => types.includes(commands.u32(at)));
  const segments = ofType(LC_SEGMENT, LC_SEGMENT_64).map((at) => {
    const field = (index: number) => commands.word(at + 24 + index * word, word);
    const name = commands.text(at + 8, 16);
    // A dSYM lists the program's other segments without holding them.
    if (name === '__DWARF' || name === '__LINKEDIT') within(file, field(2), field(3));
    return { name, start: field(0), size: field(1), protection: commands.u32(at + 28 + 4 * word) };
  });

  const symbols = ofType(LC_SYMTAB).some((at) => commands.u32(at + 12) > 0);
  return {
    holds: segments.some(({ name }) => name === '__DWARF') ? 'lines' : symbols ? 'symbols' : 'nothing',
    base: segments.find(({ name }) => name === '__TEXT')?.start ?? 0n,
    code: segments.filter(({ protection }) => protection & MACH_O.executable),
    alignment: (cpu & 0xff) !== MACH_O.arm ? 1 : cpu === MACH_O.arm ? 2 : 4,
  };
}

const PE = { signature: 0x4550, magic64: 0x20b, arm64: 0xaa64, executable: 0x20000000, codeView: 2 };

async function readPe(file: ReadableFile): Promise<ObjectHeader> {
  const start = (await fields(file, 0, 64)).u32(60);
  const header = await fields(file, start, 24);
  if (header.u32(0) !== PE.signature) throw new RangeError();
  const [count, optionalBytes] = [header.u16(6), header.u16(20)];
  const optional = await fields(file, start + 24, optionalBytes);
  const wide = optional.u16(0) === PE.magic64;
  const base = wide ? optional.word(24, 8) : optional.word(28, 4);

  const table = await fields(file, start + 24 + optionalBytes, 40 * count);
  const sections = rows(count, 40).map((at) => ({
    name: table.text(at, 8),
    size: table.u32(at + 8),
    address: table.u32(at + 12),
    stored: table.u32(at + 16),
    offset: table.u32(at + 20),
    flags: table.u32(at + 36),
  }));
  for (const { offset, stored } of sections) within(file, offset, stored);

  const directory = (wide ? 112 : 96) + 6 * 8;
  const [address, size] = [optional.u32(directory), optional.u32(directory + 4)];
  const home = sections.find(
    (section) => section.address <= address && address < section.address + section.size,
  );
  const debug = await fields(file, home ? home.offset + address - home.address : 0, home ? size : 0);
  const entry = home && rows(Math.floor(size / 28), 28).find((at) => debug.u32(at + 12) === PE.codeView);
  const record =
    entry === undefined ? undefined : await fields(file, debug.u32(entry + 24), debug.u32(entry + 16));

  // MinGW writes DWARF, into sections whose names are too long for the table and so stand there as `/4`.
  const lines = sections.some(({ name }) => /^\/\d|^\.debug_l/.test(name));
  return {
    holds: lines ? 'lines' : header.u32(16) > 0 ? 'symbols' : 'nothing',
    base,
    code: sections
      .filter(({ flags }) => flags & PE.executable)
      .map((section) => ({ start: base + BigInt(section.address), size: BigInt(section.size) })),
    alignment: header.u16(4) === PE.arm64 ? 4 : 1,
    pdbName: record && /[^\\/:]{1,200}\.pdb$/i.exec(record.text(24, 1024))?.[0],
  };
}
