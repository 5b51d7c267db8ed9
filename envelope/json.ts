export type JsonObject = Record<string, unknown>;

const decoder = new TextDecoder();

// Strings are matched too, so that a "NaN" inside one is stepped over.
const STRING_OR_NON_FINITE = /"[^"\\]*(?:\\.[^"\\]*)*"?|-?Infinity|NaN/gs;

/** Reads a JSON value, or gives undefined. Python's bare `NaN` and `Infinity` read as null. */
export function readJson(bytes: Uint8Array): unknown {
  const text = decoder.decode(bytes);
  try {
    return JSON.parse(text);
  } catch {
    try {
      return JSON.parse(text.replace(STRING_OR_NON_FINITE, (match) => (match[0] === '"' ? match : 'null')));
    } catch {
      return undefined;
    }
  }
}

/** Like `readJson`, where only an object will do. */
export function readJsonObject(bytes: Uint8Array): JsonObject | undefined {
  const value = readJson(bytes);
  return typeof value === 'object' && value && !Array.isArray(value) ? (value as JsonObject) : undefined;
}
