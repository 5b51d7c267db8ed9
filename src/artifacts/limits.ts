import { MiB } from '../settings.ts';
import { HOUR } from '../time.ts';

/** Unpacked. */
export const MAX_BUNDLE_BYTES = 512 * MiB;
/** A map is parsed whole, and takes several times its size in memory. */
export const MAX_FILE_BYTES = 128 * MiB;
/** How long chunks, and bundles that were never finished, are kept. */
export const LEFTOVER_AGE = HOUR;
