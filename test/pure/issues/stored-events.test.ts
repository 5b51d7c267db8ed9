import { expect, it } from 'vitest';
import { packEvent, shareStack, unpackEvent } from '../../../src/issues/stored/events.ts';
import { errorEvent, frame } from '../../support/events.ts';
import { normalize } from '../../support/facts.ts';

it('shares a stack, and gives each event its own locals back', () => {
  const events = [1, 2, 3].map((user) => {
    const frames = ['a', 'b', 'c'].map((name) =>
      frame(`src/${name}.js`, `shared_${name}`, 7, 'go();', { vars: { user } }),
    );
    return normalize({ ...errorEvent({ frames }), threads: [{ id: 1, stacktrace: { frames } }] });
  });
  const packed = events.map((event) => packEvent(event, shareStack(event)));
  expect(packed.map(({ stack }) => stack)).toEqual([expect.any(String), packed[0].stack, packed[0].stack]);
  expect(packed.map(unpackEvent)).toEqual(events);
});
