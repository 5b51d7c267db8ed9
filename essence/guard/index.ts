import { DECODERS } from './decode.ts';
import { normalize } from './normalize.ts';
import { readPassages } from './passage.ts';
import { RULES } from './rules.ts';

export const GUARD_RULES = RULES.map(({ name, description }) => ({ name, description }));

/** How many encodings deep the guard looks. */
const LAYERS = 2;
/** Most keys and values are one short word or a number, which cannot ask for anything. */
const TRIVIAL = /^(?:\w{0,11}|[\d.:TZ+-]{0,32})$/;

/** The name of the first rule that `text` breaks, as it stands or once decoded, or null. */
export function inspect(text: string): string | null {
  return TRIVIAL.test(text) ? null : inspectLayer(text, LAYERS, false, new Set());
}

function inspectLayer(text: string, layers: number, covert: boolean, seen: Set<string>): string | null {
  const plain = normalize(text);
  const passages = readPassages(plain, covert);
  const broken = RULES.find(
    ({ raw, shape, meaning }) => raw?.test(text) || shape?.test(plain) || (meaning && passages.some(meaning)),
  );
  if (broken) return broken.name;
  if (layers === 0) return null;

  seen.add(plain);
  for (const decoder of DECODERS) {
    const decoded = decoder.decode(plain);
    if (decoded === null || seen.has(decoded)) continue;
    const rule = inspectLayer(decoded, layers - 1, covert || decoder.covert, seen);
    if (rule) return rule;
  }
  return null;
}
