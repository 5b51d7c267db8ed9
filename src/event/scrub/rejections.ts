// The input that a validator rejected and repeats. It is filtered where the field that it was meant for holds a secret.
import type { Data } from '../../../essence/model/facts.ts';
import { FILTERED, type IsSecret, maskQuoted, type Pattern, QUOTED, WHOLE } from './patterns.ts';

/** In a record about one field: the keys that name the field, and those that hold its value. */
const LABELS = ['name', 'key', 'field', 'path', 'param', 'property', 'propertyName', 'PropertyName', 'loc'];
const HOLDERS = 'value|Value|input|received|(?:rejected|invalid|original|[Aa]ttempted)Value';

const HOLDER = new RegExp(`^(?:${HOLDERS})$`);
const PRINTED_LABEL = new RegExp(
  String.raw`\b(?:${LABELS.join('|')}|Name|Key)['"]?(?::|=>?) ?([[(][^\])]{1,200}|['"][^'"]{1,100})`,
  'g',
);
const PRINTED_HOLDER = new RegExp(String.raw`(\b(?:${HOLDERS})['"]?(?::|=>?) ?)(${QUOTED}|\d+)`, 'g');

/** Each has the groups `field` and `value`. */
const WORDINGS: [hint: RegExp, shape: RegExp][] = [
  // Pydantic
  [/input_value=/, /^(?<field>\S.{0,200})\n {2}.{0,1000}?input_value=(?<value>.*?)(?=, input_type=|$)/dgm],
  // Spring
  [/rejected value/, /on field '(?<field>[^']{1,200})': rejected value \[(?<value>.*?)(?=\]; |$)/dgm],
  // Joi
  [/with value "/, /"(?<field>[^"\s]{1,200})" with value "(?<value>.*?)(?=" (?:fails|matches) |$)/dgm],
  // Yup
  [/value was: /, /(?<!\S)(?<field>\S{1,200}) must be a `\w+` type, but the final value was: (?<value>.*)/dg],
  // Mongoose
  [/Path `/, /Path `(?<field>[^`]{1,200})` \(`(?<value>.*?)(?=`[),]|$)/dgm],
  [/ at path "/, /failed for value (?<value>.{1,300}?)(?: \(type \w+\))? at path "(?<field>[^"]{1,200})"/dg],
  // Python's jsonschema says the value twice.
  [/On instance/, /^(?<value>'.{0,300}') (?:is|does) [\s\S]{0,2000}?On instance(?<field>\[.{1,200}\]):/dg],
  [/On instance/, /On instance(?<field>\[.{1,200}\]):\s{1,20}(?<value>.*)/dg],
];

export function rejectionPatterns(isSecret: IsSecret): Pattern[] {
  const worded = WORDINGS.map(
    ([hint, shape]): Pattern => ({
      hint,
      shape: WHOLE,
      mask(text) {
        let [output, done] = ['', 0];
        for (const { groups: { field = '', value = '' } = {}, indices } of text.matchAll(shape)) {
          // Pydantic cuts the middle out of a whole object, and with it perhaps the name of a secret.
          const isCutObject = value.startsWith('{') && value.includes('...');
          const [start, end] = indices?.groups?.value ?? [];
          if (end === undefined || !(isCutObject || isSecret(field))) continue;
          output += text.slice(done, start) + FILTERED;
          done = end;
        }
        return output + text.slice(done);
      },
    }),
  );
  return [
    ...worded,
    {
      // A printed record, as of express-validator, class-validator, FastAPI, or a container's environment
      hint: /(?:alue|input|received)['"]?[:=]/,
      shape: new RegExp(`\\{(?:${QUOTED}|[^{}'"])*`, 'g'),
      mask: (record) =>
        [...record.matchAll(PRINTED_LABEL)].some(([, label = '']) => isSecret(label))
          ? record.replace(PRINTED_HOLDER, (_, start, value) => start + maskQuoted(value))
          : record,
    },
    {
      // HTTP clients refuse a header with a line break in it, which is most often a key that was read from a file.
      hint: /header value/,
      shape:
        /((?:Invalid|Illegal|in) header value:? b?)(?:'.*'|".*")|(Headers\.\w{3,6}: )"[^"]*"(?= is an invalid header value)/g,
      mask: (_, python, node) => `${python ?? node}'${FILTERED}'`,
    },
  ];
}

/** The name of the secret whose value a field holds, as in `{name: 'password', value: ...}`. */
export function secretLabel(key: string, fields: Data, isSecret: IsSecret): string | undefined {
  if (!HOLDER.test(key)) return undefined;
  return LABELS.map((label) => [fields[label]].flat().at(-1))
    .filter((label) => typeof label === 'string')
    .find(isSecret);
}
