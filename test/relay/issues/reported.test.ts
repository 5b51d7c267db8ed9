import { expect, it } from 'vitest';
import { checkEssence } from '../../../essence/index.ts';
import { onBothDatabases } from '../../support/database.ts';
import { useRelay } from '../../support/relay.ts';
import { reported } from '../../support/reported.ts';

onBothDatabases('reported faults', (database) => {
  const relay = useRelay(database);

  it.each(reported)('$name: $want', async ({ events, check }) => {
    const project = await relay.createProject();
    await project.send(...events);
    const { issues = 1, titleHas = '', firstFrame, textHas = [], textLacks = [] } = check;
    const listed = await project.issues();
    expect(listed).toHaveLength(issues);

    const essence = await relay.get(`/v1/issues/${listed[0].issueId}/essence`);
    expect(checkEssence(essence)).toEqual([]);
    expect(essence.title).toContain(titleHas);
    if (firstFrame) expect(essence.frames[0].file).toContain(firstFrame);
    const texts = listed.map(({ issueId }) => relay.get(`/v1/issues/${issueId}/essence?format=text`));
    const text = (await Promise.all(texts)).join('\n');
    for (const part of textHas) expect(text).toContain(part);
    for (const part of textLacks) expect(text).not.toContain(part);
  });
});
