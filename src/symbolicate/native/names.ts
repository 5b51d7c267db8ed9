// A demangled name can run to thousands of characters, and a reader wants the part that is in the source.

/** What Rust's older mangling leaves in a name that was demangled as C++. */
const RUST_ESCAPES: Record<string, string> = {
  LT: '<',
  GT: '>',
  RF: '&',
  BP: '*',
  LP: '(',
  RP: ')',
  C: ',',
  SP: '@',
};
/** An operator's own brackets and spaces are part of its name. */
const OPERATOR = /\boperator(?:\(\)|\[\]|<=>|<<=?|>>=?|->\*?|[<>]=?| (?:new|delete)(?:\[\])?| \w+)/y;

/** A function's qualified name, without its return type, parameters and template arguments. */
export function plainName(demangled: string): string {
  if (/^[+-]\[/.test(demangled)) return demangled;
  const name = withoutRustEscapes(demangled)
    .replace(
      /\(anonymous namespace\)::|`anonymous namespace'::|\[abi:\w+\]| \[clone [^\]]*\]| \(\.[\w.]+\)$/g,
      '',
    )
    .replace(/\.(?:cold|part|isra|constprop|llvm|lto_priv)\b[\w.]*$/, '')
    .replace(/\{lambda\([^{}]*\)#\d+\}|'lambda\d*'|<lambda_\w+>|\$_\d+/g, '{lambda}')
    // Rust names a trait's method `<Type as Trait>::method`.
    .replace(/^<&?(?:mut |dyn )?([\w:]+)/, '$1<');
  // Dart's names have spaces but no brackets, as in `new Cart` and `main.<anonymous closure>`.
  if (!/\(|::|\w</.test(name)) return name;

  let plain = '';
  for (let at = 0, depth = 0; at < name.length; at++) {
    OPERATOR.lastIndex = at;
    const [operator] = OPERATOR.exec(name) ?? [];
    const character = name.charAt(at);
    if (operator) {
      if (depth === 0) plain += operator.replace(' ', '\0');
      at += operator.length - 1;
    } else if ('<('.includes(character)) depth++;
    else if ('>)'.includes(character) && name[at - 1] !== '-') depth = Math.max(depth - 1, 0);
    else if (depth === 0) plain += character;
  }
  const words = plain.replace(/ (?:const|volatile|noexcept|&&?)(?=$| |::)/g, '').replace(/:{3,}/g, '::');
  return (
    words
      .trim()
      .split(' ')
      .at(-1)
      ?.replace('\0', ' ')
      .replace(/^[*&]+|::$/g, '') || demangled
  );
}

function withoutRustEscapes(name: string): string {
  if (!/::h[\da-f]{16}\b/.test(name)) return name;
  return name
    .replace(/::h[\da-f]{16}\b.*/, '')
    .replace(/(?<=^|::)_(?=\$)/g, '')
    .replaceAll('..', '::')
    .replace(/\$(?:u([\da-f]{2})|([A-Z]{1,2}))\$/g, (escaped, code, letters) =>
      code ? String.fromCharCode(Number.parseInt(code, 16)) : (RUST_ESCAPES[letters] ?? escaped),
    );
}
