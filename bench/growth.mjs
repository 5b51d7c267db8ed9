// Grows each field of each item tenfold, and reports any whose cost grows much faster. The cost is the CPU time to read,
// scrub, group and guard the item and to build an essence with it.
// BENCH_SEED picks other fillers for the strings, BENCH_FILLERS says how many, and BENCH_ONLY=text picks the fields.
import { gunzipSync } from 'node:zlib';
import fc from 'fast-check';
import { parseEnvelope } from '../dist/envelope/index.js';
import { buildEssence } from '../dist/essence/index.js';
import { createScrubber } from '../dist/src/event/scrub/scrubber.js';
import { ITEM_TYPES } from '../dist/src/ingest/items.js';
import { featuresOf } from '../dist/src/issues/analysis/similar.js';
import { headlineOf } from '../dist/src/issues/recording/headline.js';
import { unpackEvent } from '../dist/src/issues/stored/events.js';
import { unpack } from '../dist/src/store/blob.js';
import { ITEMS, TRACE_ID } from './sample-items.mjs';

/** Linear is 10 and quadratic 100. Sorting and garbage collection add a little. */
const MOST_GROWTH = 30;
/** What a field adds to an item's cost is not told from noise below this many milliseconds. */
const NOISE_MS = 1;
/** Each is grown to ten times this. A limit can hide a steep curve, so there is a size below each usual limit. */
const SIZES = { string: [100, 800, 6400], list: [100, 1000], object: [100, 1000], nesting: [6, 100] };
/** What regular expressions are slow on: long runs of one kind of character, and openings that never close. */
const FILLERS = [
  '-',
  'a',
  ' ',
  '1',
  '.',
  '/',
  '\\',
  '\n',
  '(',
  '<',
  '"',
  "'",
  '@',
  ':',
  '_',
  '$',
  'é',
  'aB',
  '1-',
  '1.',
  'a.',
  'a ',
  '../',
  '?ab=',
  '<a b>',
  '(a,',
  '"a":',
  '%3A',
  '%s',
  'token=',
  '--a ',
  '://',
  '{{default}}',
  '`1[',
  'eyJ',
  '&amp;',
];

const project = { id: 1, salt: 'salt', noiseRulesOff: [] };
const scrub = createScrubber({ fields: [], exempt: [], keepEmails: false, keepIps: false });
let serial = 0;
/** Makes every grown string new, so that no cache answers for it. */
const unique = () => (serial++).toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[digit]);

export async function run() {
  const { BENCH_SEED = 1, BENCH_FILLERS = 3, BENCH_ONLY = '' } = process.env;
  const picks = fc.shuffledSubarray(FILLERS, {
    minLength: Number(BENCH_FILLERS),
    maxLength: Number(BENCH_FILLERS),
  });
  const fillers = fc.sample(picks, { seed: Number(BENCH_SEED), numRuns: 1000 });
  const plainEvent = unpackEvent((await read('event', ITEMS[0][1])).occurrences[0].packed);
  let steep = 0;
  let [fields, curves, dearest] = [0, 0, { ms: 0 }];

  for (const [type, item] of ITEMS) {
    const best = async (make, runs) => {
      const costs = [];
      for (let run = 0; run < runs; run++) costs.push(await cost(type, make(), plainEvent));
      return Math.min(...costs);
    };
    const base = await best(() => item, 30);
    for (const [path, value] of new Map(fieldsOf(item))) {
      const chosen = fillers[fields++];
      if (!`${type}${path}`.includes(BENCH_ONLY)) continue;
      for (const [how, sizes, grow] of waysToGrow(value, chosen)) {
        for (const size of sizes) {
          const added = async (n, runs) =>
            (await best(() => replaced(item, path, (old) => grow(old, n)), runs)) - base;
          const name = `${type}${path}: ${how} × ${size * 10}`;
          curves++;
          // Only a cost that could be too steep is worth measuring with care.
          if ((await added(size * 10, 1)) < MOST_GROWTH * NOISE_MS) continue;
          const [small, large] = [Math.max(await added(size, 2), NOISE_MS), await added(size * 10, 2)];
          if (large > dearest.ms) dearest = { name, ms: Math.round(large) };
          if (large / small <= MOST_GROWTH) continue;
          steep++;
          console.log(`${name} costs ${Math.round(large)} ms, and a tenth of it ${Math.round(small)} ms.`);
        }
      }
    }
  }
  console.log(
    `${curves} tenfold steps in ${fields} fields: ${steep} cost over ${MOST_GROWTH} times as much.`,
  );
  if (dearest.name) console.log(`The dearest was ${dearest.name}, at ${dearest.ms} ms.`);
  if (steep > 0) process.exitCode = 1;
}

/** Each field's path and value. `*` stands for every entry of a list. */
function* fieldsOf(value, path = '') {
  if (path) yield [path, value];
  if (typeof value !== 'object' || value === null) return;
  for (const [key, entry] of Object.entries(value))
    yield* fieldsOf(entry, `${path}/${Array.isArray(value) ? '*' : key}`);
}

function replaced(value, path, change, at = '') {
  if (at === path) return change(value);
  if (typeof value !== 'object' || value === null || !path.startsWith(`${at}/`)) return value;
  if (Array.isArray(value)) return value.map((entry) => replaced(entry, path, change, `${at}/*`));
  return Object.fromEntries(
    Object.entries(value).map(([key, entry]) => [key, replaced(entry, path, change, `${at}/${key}`)]),
  );
}

function waysToGrow(value, fillers) {
  const fill = (filler, length) => unique() + filler.repeat(length / filler.length) + unique();
  const many = (length, make) => Array.from({ length }, (_, index) => make(index));
  if (typeof value === 'string')
    return [
      ...fillers.map((filler) => [JSON.stringify(filler), SIZES.string, (_, size) => fill(filler, size)]),
      ...(value.includes('\n') ? waysToGrowStack(fillers, fill) : []),
    ];
  if (typeof value !== 'object') return [];
  if (Array.isArray(value))
    return [['entries', SIZES.list, (old, size) => many(size, (index) => varied(old[index % old.length]))]];
  return [
    [
      'keys',
      SIZES.object,
      (old, size) => ({ ...old, ...Object.fromEntries(many(size, () => [unique(), unique()])) }),
    ],
    [
      `a key of ${JSON.stringify(fillers[0])}`,
      SIZES.string,
      (old, size) => ({ [fill(fillers[0], size)]: 'x', ...old }),
    ],
    [
      'depth',
      SIZES.nesting,
      (old, size) => ({ ...old, nested: many(size, () => 0).reduce((inner) => ({ inner }), 'x') }),
    ],
  ];
}

/** A stack is only parsed while it looks like one, so it also grows from within. */
function waysToGrowStack(fillers, fill) {
  const inEachLine = (grow) => (old, size) => old.replace(/..+/g, (line) => grow(line, size / 10));
  const repeated = (text, length) => text.repeat(Math.ceil(length / text.length));
  return [
    ['itself', SIZES.string, (old, size) => unique() + repeated(`${old}\n`, size * 8)],
    [
      'each line, without an end',
      SIZES.string,
      inEachLine((line, size) => repeated(line.slice(0, -1), size)),
    ],
    ...fillers.map((filler) => [
      `${JSON.stringify(filler)} inside each line`,
      SIZES.string,
      inEachLine(
        (line, size) => line.slice(0, line.length / 2) + fill(filler, size) + line.slice(line.length / 2),
      ),
    ]),
  ];
}

/** A copy of a list's entry that differs from the others in its ids and names. */
function varied(entry) {
  if (typeof entry === 'string') return entry.startsWith('{{') ? entry : entry + unique();
  const id = (offset) => (serial + offset).toString(16).padStart(16, '0');
  const changes = {
    function: unique(),
    filename: `src/${unique()}.js`,
    message: unique(),
    span_id: id(0),
    parent_span_id: id(-3),
    spanId: id(0),
    parentSpanId: id(-3),
  };
  return { ...entry, ...Object.fromEntries(Object.entries(changes).filter(([key]) => key in entry)) };
}

/** Also reads the items that an OTLP request is turned into. */
async function read(type, item, payload = Buffer.from(JSON.stringify(item))) {
  const arrival = { receivedAt: Date.now(), drift: 0, earliest: 0, clientAddress: null };
  const delivery = { project, scrub, arrival, uploads: { projectId: 1, scrub }, takeEventId: () => null };
  const headers = { type, content_type: 'application/json' };
  const { derived = [], ...result } = await ITEM_TYPES.get(type).handle({ headers, payload }, delivery);
  for (const { headers, payload } of derived.flatMap(({ body }) => parseEnvelope(gunzipSync(body)).items))
    for (const [kind, rows] of Object.entries(await read(headers.type, null, payload)))
      result[kind] = [...(result[kind] ?? []), ...rows];
  return result;
}

async function cost(type, item, plainEvent) {
  const payload = Buffer.from(JSON.stringify(item));
  const before = process.cpuUsage();
  const { occurrences = [], spans = [], logs = [], feedback = [] } = await read(type, item, payload);
  const event = occurrences[0] ? unpackEvent(occurrences[0].packed) : plainEvent;
  const entriesOf = (chunks) =>
    chunks.filter(({ trace_id }) => trace_id === TRACE_ID).flatMap(({ data }) => unpack(data));
  headlineOf(event);
  featuresOf(event);
  const issue = { issueId: '1', shortId: 'SHOP-1', projectSlug: 'shop', status: 'NEW', events: 1, users: 1 };
  const times = { firstSeen: event.at, lastSeen: event.at, began: event.at };
  const around = { environments: [], release: null, suspects: [], changes: [], similar: [] };
  const sent = {
    event,
    feedback: feedback.map(({ message }) => message),
    spans: entriesOf(spans),
    logs: entriesOf(logs),
  };
  buildEssence({ ...issue, ...times, ...around, ...sent }, event.at);
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}
