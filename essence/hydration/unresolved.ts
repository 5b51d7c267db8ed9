// What a JVM or native frame that has no file and line is waiting for.
import type { Frame, UnresolvedReason } from '../model/facts.ts';
import { own, type Safe } from '../trust/safe.ts';
import type { Screen } from '../trust/screen.ts';

/** `lacks` is for the handle of an essence, and `advice` for the frames that it leads to. */
export const UNRESOLVED: Record<UnresolvedReason, { lacks: Safe; advice: Safe }> = {
  'mapping-missing': {
    lacks: own`no ProGuard mapping`,
    advice: own`No upload has this mapping. Run sentry-cli proguard upload on the same build's mapping.txt.`,
  },
  'debug-file-missing': {
    lacks: own`no debug file`,
    advice: own`No upload has this image's debug id. Run sentry-cli debug-files upload on the same build.`,
  },
  'debug-info-missing': {
    lacks: own`no line tables`,
    advice: own`Only a stripped copy of this image was uploaded. Upload its debug file, dSYM or PDB too.`,
  },
  'executable-missing': {
    lacks: own`no executable`,
    advice: own`The PDB was uploaded alone. Upload its .exe or .dll too.`,
  },
  'address-unknown': {
    lacks: own`unknown address`,
    advice: own`The debug file has no code at this offset. Check the image's address in the event.`,
  },
  'symbolizer-missing': {
    lacks: own`needs llvm-symbolizer`,
    advice: own`Install llvm-symbolizer (the package llvm) where the relay runs, restart it, and upload the debug file again.`,
  },
  'symbolizer-failed': {
    lacks: own`unreadable debug file`,
    advice: own`llvm-symbolizer could not read the debug file within its limits. The relay's log says why.`,
  },
};

/** The reason and the file that it concerns, by the id that sentry-cli prints. */
export function showUnresolved({ unresolved }: Frame, screen: Screen, withAdvice: boolean): Safe | undefined {
  if (!unresolved) return undefined;
  const { reason, debugId } = unresolved;
  const id = screen.name('file', debugId.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-'));
  return withAdvice ? own`${reason} ${id}: ${UNRESOLVED[reason].advice}` : own`${reason} ${id}`;
}
