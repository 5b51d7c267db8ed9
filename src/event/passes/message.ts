import { anyText, array, MESSAGE_LENGTH, object, text } from '../loose.ts';
import type { Pass } from '../model.ts';

/** `%s` and `%(name)s` as in printf, `{0}` and `{name}` as in format strings. */
const PLACEHOLDER = /%%|%(?:\((\w+)\))?[-+#0]?\d*(?:\.\d+)?[sdifrxoOj@]|\{(\w*)\}/g;

/** The message, however it is spelled: a string, a formatted one, or a template with parameters. */
export const message: Pass = (raw, event) => {
  const entry = object(raw.logentry) ?? object(raw.message);
  event.template = text(entry?.message, MESSAGE_LENGTH);
  const formatted = event.template && entry?.params ? format(event.template, entry.params) : null;
  const spellings = [entry?.formatted, formatted, raw.logentry, raw.message].filter(
    (spelling) => !object(spelling),
  );
  event.message =
    spellings.map((spelling) => anyText(spelling, MESSAGE_LENGTH)).find(Boolean) ?? event.template;
};

function format(template: string, params: unknown): string {
  const positional = array(params);
  let next = 0;
  // Bounds the work when a long parameter is named over and over.
  let room = MESSAGE_LENGTH;
  return template.replace(PLACEHOLDER, (placeholder, printfName?: string, braceName?: string) => {
    if (placeholder === '%%') return '%';
    const key = printfName || braceName;
    const named =
      key && Object.hasOwn(params as object, key) ? (params as Record<string, unknown>)[key] : undefined;
    const value = named ?? positional[next++];
    const filled = value === undefined || room < 0 ? placeholder : (anyText(value) ?? String(value));
    room -= filled.length;
    return filled;
  });
}
