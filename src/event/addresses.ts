// Native frames, which an SDK sends as addresses in the memory of one run.
import { type Loose, name, object } from './loose.ts';
import type { EventFrame } from './model.ts';

const INSTRUCTION_REGISTERS = ['rip', 'eip', 'pc', 'r15'];

/** An address or a size, which SDKs write in hex or in decimal. */
export function readAddress(value: unknown): bigint | null {
  const written = name(value) ?? '';
  return /^(?:0x[\da-f]{1,16}|\d{1,20})$/i.test(written) ? BigInt(written) : null;
}

export function hexAddress(address: bigint): string {
  return `0x${address.toString(16)}`;
}

/** Whether a stack's frame holds the address that a call returns to, and not that of the instruction which was running. */
function holdsReturnAddress(stacktrace: Loose, address: bigint, innermost: boolean): boolean {
  const stated = stacktrace.instruction_addr_adjustment;
  if (stated === 'none' || stated === false) return false;
  if (stated === 'all' || !innermost) return true;
  if (stated === 'all_but_first') return false;
  // A crash handler may drop the innermost frames, and the registers then show that this one was a caller.
  const registers = object(stacktrace.registers) ?? {};
  const running = readAddress(registers[INSTRUCTION_REGISTERS.find((key) => key in registers) ?? '']);
  return running !== null && running !== address;
}

/** A frame's address as it was sent. The `images` pass then makes it relative to its image. */
export function addressOf(frame: Loose, stacktrace: unknown, innermost: boolean): EventFrame['address'] {
  const address = readAddress(frame.instruction_addr);
  // .NET gives an offset into a method's intermediate code, which is no address.
  if (address === null || frame.function_id != null) return undefined;
  const [, relativeTo] = /^rel:([\da-f-]{1,48})$/i.exec(name(frame.addr_mode) ?? '') ?? [];
  return {
    image: null,
    offset: hexAddress(address),
    debugId: null,
    isReturn: holdsReturnAddress(object(stacktrace) ?? {}, address, innermost),
    relativeTo,
  };
}

/** An ELF file's debug id is the start of its build id, read as a little-endian GUID. */
export function debugIdOfBuildId(buildId: Uint8Array): string {
  const id = Buffer.concat([buildId], 16);
  for (const field of [id.subarray(0, 4), id.subarray(4, 6), id.subarray(6, 8)]) field.reverse();
  return id.toString('hex');
}

/** A debug id as the 32 hex digits that files are found by. A PDB's ends in an age, which is left out. */
export function debugKey(id: unknown): string | null {
  const digits = typeof id === 'string' ? id.trim().replace(/[{}-]/g, '').toLowerCase() : '';
  return /^[\da-f]{32,40}$/.test(digits) ? digits.slice(0, 32) : null;
}
