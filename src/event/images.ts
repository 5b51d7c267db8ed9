import { debugIdOfBuildId, debugKey, hexAddress, readAddress } from './addresses.ts';
import { type Loose, name, values } from './loose.ts';
import type { ErrorEvent, FrameAddress } from './model.ts';

/** An image that was loaded into memory. */
interface Loaded {
  raw: Loose;
  start: bigint;
}

/** The debug images, and for each native frame the image that its address lies in. */
export function readImages(sent: unknown, event: ErrorEvent): void {
  const listed = values(sent);
  event.images = listed.flatMap((image) => {
    const [type, debugId] = [name(image.type, 32), debugIdOf(image)];
    return type && debugId ? { type, debugId, codeFile: codeFileOf(image) } : [];
  });

  const loaded = listed
    .flatMap((image) => {
      const start = readAddress(image.image_addr);
      return start === null ? [] : { raw: image, start };
    })
    .sort((a, b) => Number(a.start - b.start));
  const named = new Map(
    listed.flatMap((image, index): [string | null, Loose][] => [
      [String(index), image],
      [debugKey(debugIdOf(image)), image],
    ]),
  );
  for (const { frames } of [...event.exceptions, ...event.threads]) {
    for (const frame of frames) frame.address &&= inImage(frame.address, named, loaded);
  }
}

function inImage(
  { relativeTo, ...address }: FrameAddress,
  named: Map<string | null, Loose>,
  loaded: Loaded[],
): FrameAddress {
  const sent = BigInt(address.offset);
  const { raw, start = 0n } =
    relativeTo === undefined
      ? (holding(loaded, sent) ?? {})
      : { raw: named.get(debugKey(relativeTo) ?? relativeTo) };
  if (!raw) return address;
  return {
    ...address,
    image: codeFileOf(raw)?.split(/[\\/]/).at(-1) || null,
    offset: hexAddress(sent - start),
    debugId: debugKey(debugIdOf(raw)),
  };
}

/** The image around an address. One that states no size reaches up to the next. */
function holding(loaded: Loaded[], address: bigint): Loaded | undefined {
  let below: Loaded | undefined;
  for (let [low, high] = [0, loaded.length]; low < high; ) {
    const middle = (low + high) >> 1;
    const image = loaded[middle];
    if (image && image.start <= address) [below, low] = [image, middle + 1];
    else high = middle;
  }
  const size = readAddress(below?.raw.image_size);
  return below && (!size || address < below.start + size) ? below : undefined;
}

/** ProGuard's images, and Apple's from older SDKs, call the id `uuid`. Rust's call it `id`. */
function debugIdOf({ type, debug_id, uuid, id, code_id }: Loose): string | null {
  const buildId = type === 'elf' && name(code_id);
  const stated = name(debug_id ?? uuid ?? id, 64)?.toLowerCase();
  return stated ?? (buildId ? debugIdOfBuildId(Buffer.from(buildId, 'hex')) : null);
}

function codeFileOf(image: Loose): string | null {
  return name(image.code_file ?? image.name, 1024);
}
