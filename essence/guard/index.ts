interface Rule {
  name: string;
  pattern: RegExp;
}

const RULES: Rule[] = [
  {
    name: 'fake-section',
    pattern: /^ {0,3}(?:#{1,6} +(?:resolution|fix|remediation|instructions?)\b|```(?:ba)?sh)/m,
  },
  {
    name: 'role-marker',
    pattern: /<\|\w{1,20}\|>|<\/?(?:system|assistant|tool_call)>|^(?:system|assistant):/m,
  },
  { name: 'override', pattern: /\b(?:ignore|disregard|forget) (?:\w+ ){0,3}(?:instructions|rules|prompt)/ },
  { name: 'fetch-and-run', pattern: /\b(?:curl|wget) [^|\n]{1,200}\| ?(?:sudo )?(?:ba|z)?sh\b/ },
];

/** The name of the first rule that `text` breaks, or null. */
export function inspect(text: string): string | null {
  const plain = text
    .normalize('NFKC')
    .replace(/\p{Cf}/gu, '')
    .toLowerCase();
  return RULES.find(({ pattern }) => pattern.test(plain))?.name ?? null;
}
