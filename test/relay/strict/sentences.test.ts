// A large project has most English words. This one's own source stands in for it, and a sender writes with its words.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { codeLines, namesIn } from '../../../src/source/vocabulary/scan.ts';
import { envelopeOf, errorEvent } from '../../support/events.ts';
import { createRepository } from '../../support/git.ts';
import { ROOT } from '../../support/paths.ts';
import { plantings, SAMPLES, SLOT, ties } from '../../support/plantings.ts';
import { useRelay } from '../../support/relay.ts';
import { indexOf } from '../../support/strict.ts';
import { sweepListings, sweepOperations, sweepPages } from '../../support/sweep.ts';

const relay = useRelay();

const FILES = Object.fromEntries(
  ['src', 'essence', 'api'].flatMap((folder) =>
    readdirSync(join(ROOT, folder), { recursive: true })
      .filter((name) => /\.tsx?$/.test(name))
      .map((name) => [`${folder}/${name}`, readFileSync(join(ROOT, folder, name), 'utf8')]),
  ),
);
const PLACE = 'src/problem.ts';
const wordsIn = (text) => new Set(text.toLowerCase().match(/[a-z]+/g));

/** Every way that a sentence has been got through a mask. */
const FORMS = [
  (words) => words[0],
  (words) => words.join(' '),
  (words) => words.join('.'),
  (words) => `/${words.join('/')}`,
  (words) => words.map((word) => `${word} is not defined`).join('\n'),
  ([a, b]) => `Cannot destructure property '${a}' of '${b}' as it is null.`,
  ([a, b]) => `column "${a}" of relation "${b}" does not exist`,
  (words) => words[0].toUpperCase(),
];

/** `next` gives the next words of the sentence. Each sample is sent whole, with a sentence in every position at once. */
async function send(project, next) {
  const frame = () => ({ filename: PLACE, function: next(1)[0], lineno: 20, in_app: true, vars: pairs() });
  const pairs = () => Object.fromEntries([1, 2, 3, 4].map(() => next(2)));
  let turn = 0;
  const form = (words) => FORMS[turn++ % FORMS.length](words);
  for (const number of [0, 1, 2]) {
    const { id, trace } = ties();
    const event = errorEvent({
      ...{
        event_id: id,
        fingerprint: [id],
        type: next(1)[0],
        value: FORMS[4 + number](next(5)),
        frames: [frame(), frame()],
      },
      ...{
        tags: pairs(),
        extra: { ...pairs(), name: next(5) },
        request: { url: `/${next(1)}`, data: pairs() },
      },
      contexts: { trace, flags: { values: next(3).map((flag) => ({ flag, result: next(1)[0] })) } },
      breadcrumbs: next(5).map((word) => ({
        category: 'ui.click',
        message: `button.${word}`,
        data: pairs(),
      })),
    });
    await project.post(envelopeOf({}, ['event', event]));
    for (const [name, sample] of Object.entries(SAMPLES)) {
      if (/^(?:error|message|native|report)$/.test(name) && number > 0) continue;
      let item = sample({ id: name === 'error' ? ties().id : id, trace });
      // From the end, since planting a key adds a position.
      for (const [index, [position]] of [...plantings(item, '').entries()].reverse())
        if (!/^\.0$|[._]id$|\.sid$|type$|fingerprint/.test(position))
          item = plantings(item, '')[index][1](form(next(5)));
      const [type, payload, headers, envelope = {}] = JSON.parse(JSON.stringify(item).replace(SLOT, 'x'));
      await project.post(envelopeOf(envelope, [type, payload, headers]));
    }
  }
  await relay.settled();
}

test("no answer holds more than four of the project's words that a sender planted", async () => {
  const repo = createRepository(FILES).path;
  async function answersTo(next) {
    const project = await relay.createProject({ repo });
    await send(project, next);
    const marks = { scopes: ['admin'], strict: true, project: project.slug };
    const { token } = await relay.ok('POST', '/v1/tokens', marks);
    const labelled = await relay.get(`/v1/issues?project=${project.slug}&limit=100`);
    const pages = await sweepPages(relay, token);
    const listings = await sweepListings(relay, project, token);
    return { labelled, answers: [...pages, ...listings, ...(await sweepOperations(relay, project, token))] };
  }

  // What the relay says of itself and quotes of the place is found by sending words that the project does not have.
  const control = await answersTo((count) => Array(count).fill('zqzq'));
  const expected = wordsIn(
    [
      ...control.answers,
      'differs only in case and spacing',
      FILES['essence/strict/conventions.ts'],
      ...namesIn(codeLines(FILES[PLACE], PLACE).join('\n')),
    ].join(),
  );
  // One-word literals are the words that can show at all.
  const literals = Buffer.from(indexOf(FILES))
    .toString()
    .match(/(?<=^n)[a-z]{4,}(?=\t$)/gm);
  const [planted] = fc.sample(
    fc.shuffledSubarray(
      literals.filter((word) => !expected.has(word)),
      { minLength: 100 },
    ),
    1,
  );
  let at = 0;
  const { labelled, answers } = await answersTo((count) =>
    Array.from({ length: count }, () => planted[at++ % planted.length]),
  );

  const found = (answer) => planted.filter((word) => wordsIn(answer).has(word));
  expect(found(JSON.stringify(labelled)).length).toBeGreaterThan(12);
  const seen = answers.map((answer) => [
    answer.split(' ', 1)[0],
    [...wordsIn(answer)].filter((word) => planted.includes(word)),
  ]);
  expect(seen.filter(([, words]) => words.length > 4).map(String)).toEqual([]);
  expect(seen.some(([, words]) => words.length === 4)).toBe(true);
}, 300_000);
