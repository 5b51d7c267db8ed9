import { DECODERS } from './decode.ts';
import { DISGUISED, normalize } from './normalize.ts';
import { readPassages } from './passage.ts';
import { RULES } from './rules.ts';

export const GUARD_RULES = RULES.map(({ name, description }) => ({ name, description }));

/** How many encodings deep the guard looks. */
const LAYERS = 2;
/** Every decoder can apply to every other's result, so a longer one is not decoded again. */
const NESTED_LENGTH = 4096;
/** Most keys and values are one short word or a number, which cannot ask for anything. */
const TRIVIAL = /^(?:\w{0,11}|[\d.:TZ+-]{0,32})$/;

/** Every marker and command has one of these in it, which spares names and paths the search for them. */
const SYNTAX = /[ \n"'<[$>]|--|\/dev\//;

/** The name of the first rule that `text` breaks, as it stands or once decoded, or null. */
export function inspect(text: string): string | null {
  return TRIVIAL.test(text) ? null : inspectLayer(text, LAYERS, DISGUISED.test(text), new Set());
}

function inspectLayer(text: string, layers: number, covert: boolean, seen: Set<string>): string | null {
  const plain = normalize(text);
  const passages = readPassages(plain, covert);
  const hasSyntax = SYNTAX.test(plain);
  const broken = RULES.find(
    ({ raw, shape, signs }) =>
      raw?.test(text) || (hasSyntax && shape?.test(plain)) || signs?.some((sign) => passages.some(sign)),
  );
  if (broken) return broken.name;
  if (layers === 0) return null;

  seen.add(plain);
  for (const decoder of DECODERS) {
    const decoded = decoder.decode(plain);
    if (decoded === null || seen.has(decoded)) continue;
    const deeper = decoded.length > NESTED_LENGTH ? 0 : layers - 1;
    const rule = inspectLayer(decoded, deeper, covert || decoder.covert, seen);
    if (rule) return rule;
  }
  return null;
}
