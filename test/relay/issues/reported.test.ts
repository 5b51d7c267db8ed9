import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { checkEssence } from '../../../essence/index.ts';
import { onBothDatabases } from '../../support/database.ts';
import { useRelay } from '../../support/relay.ts';

/** Model-written after public reports about other error trackers. Each stands for a kind of fault. */
const cases = readFileSync(new URL('../../fixtures/reported.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

onBothDatabases('reported faults', (database) => {
  const relay = useRelay(database);

  it.each(cases)('$name: $want', async ({ events, check }) => {
    const project = await relay.createProject();
    await project.send(...events);
    const { issues = 1, titleHas = '', firstFrame, textHas = [], textLacks = [] } = check;
    const listed = await project.issues();
    expect(listed).toHaveLength(issues);

    const essence = await relay.get(`/v1/issues/${listed[0].issueId}/essence`);
    expect(checkEssence(essence)).toEqual([]);
    expect(essence.title).toContain(titleHas);
    if (firstFrame) expect(essence.frames[0].file).toContain(firstFrame);
    const { text } = await relay.api('GET', `/v1/issues/${essence.issueId}/essence?format=text`);
    for (const part of textHas) expect(text).toContain(part);
    for (const part of textLacks) expect(text).not.toContain(part);
  });
});
