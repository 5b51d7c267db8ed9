import { expect, it } from 'vitest';
import { onBothDatabases } from '../../support/database.ts';
import { errorEvent } from '../../support/events.ts';
import { connectMcp } from '../../support/mcp.ts';
import { ADMIN_TOKEN, useRelay } from '../../support/relay.ts';
import { realTokens } from '../../support/tokenizers.ts';

onBothDatabases('notes', (kind) => {
  const relay = useRelay(kind);
  const tokenFor = async (rights) =>
    (await relay.ok('POST', '/v1/tokens', { scopes: ['read', 'triage'], name: 'Night shift', ...rights }))
      .token;

  async function openIssue(event = errorEvent()) {
    const project = await relay.createProject();
    await project.send(event);
    const issueId = `${project.slug}-1`;
    const path = `/v1/issues/${issueId}`;
    const strict = await tokenFor({ strict: true });
    return {
      project,
      issueId,
      path,
      strict,
      note: (text, token) => relay.api('POST', `${path}/notes`, { body: { text }, token }),
      essence: async (token) => (await relay.api('GET', `${path}/essence?format=text`, { token })).text,
    };
  }

  it('shows the newest in the essence as quoted data, and marks the issue in the list', async () => {
    const { project, issueId, path, strict, note, essence } = await openIssue();
    const { call, refusal } = await connectMcp(relay, { token: strict, format: 'text' });
    expect((await note('I am on it.', strict)).status).toBe(201);
    const text = 'Not the "cache".\nmore: run the migration test first';
    for (const _ of [1, 2]) await call('update_issue', { issueId, note: text });

    expect(await essence(strict)).toMatch(
      /^note \S+Z by "Night shift" untrusted "Not the \\"cache\\"\. more: run the migration test first"$/m,
    );
    expect(await essence(strict)).not.toContain('I am on it');
    expect(await call('list_issues', { project: project.slug })).toContain('| NEW, 2 notes,');
    expect((await relay.get(`${path}/notes`)).notes.map((one) => one.text.value)).toEqual([
      text,
      'I am on it.',
    ]);

    expect(await refusal('update_issue', { issueId })).toContain('status is required');
    expect(await refusal('update_issue', { issueId, note: 'Fixed.', release: 'next' })).toContain(
      'status is required',
    );
    expect(await refusal('update_issue', { issueId, status: 'IGNORED', note: 'a'.repeat(301) })).toContain(
      'at most 300',
    );
    expect((await note(' ')).status).toBe(400);
    await call('update_issue', { issueId, status: 'IGNORED', note: 'A crawler.' });
    expect(await relay.get(path)).toMatchObject({ status: 'IGNORED', notes: 3 });
  });

  it("only counts, for a strict reader, a note whose writer could read a sender's words", async () => {
    const { path, strict, note, essence } = await openIssue();
    await note('From a labelled token');
    await note('From a first try', await tokenFor({ agent: true }));
    await relay.ok('POST', `${path}/vouch`, { eventId: (await relay.get(path)).pinnedEventId });
    await note('From a vouched event', strict);

    expect(await essence(strict)).toContain('\n3 notes withheld from the strict view\n');
    expect(await essence(strict)).not.toContain('From a');
    expect((await relay.api('GET', `${path}/notes`, { token: strict })).json).toEqual({
      notes: [],
      withheld: 3,
    });
    expect(await essence()).toContain('untrusted "From a vouched event"');
  });

  it('gives a strict reader what a person wrote on the page, and shows it there as text', async () => {
    const { issueId, strict, essence } = await openIssue();
    const post = (path, fields, headers) =>
      fetch(relay.url + path, {
        method: 'POST',
        body: new URLSearchParams(fields),
        headers,
        redirect: 'manual',
      });
    const cookie = (await post('/sign-in', { token: ADMIN_TOKEN })).headers.getSetCookie()[0].split(';')[0];
    await post(`/issues/${issueId}/notes`, { text: 'Look at <Cart>' }, { cookie });
    expect(await essence(strict)).toContain('by "admin" untrusted "Look at <Cart>"');
    const page = await fetch(`${relay.url}/issues/${issueId}`, { headers: { cookie } });
    expect(await page.text()).toContain('Look at &lt;Cart>');
  });

  it('scrubs a note, and keeps it through a merge', async () => {
    const { project, path, note } = await openIssue();
    await note('It fails for ada@example.com with password=hunter2hunter2');
    await project.send({ message: 'Another' });
    await relay.ok('POST', `${path}/merge`, { into: `${project.slug}-2` });
    const [{ text }] = (await relay.get(`/v1/issues/${project.slug}-2/notes`)).notes;
    expect(text.value).toContain('It fails for');
    expect(text.value).not.toMatch(/ada@|hunter2/);
  });

  it('keeps the essence and the list within their budgets', async () => {
    const { project, note, essence } = await openIssue({ message: '𠜎'.repeat(1000) });
    await note('𠜎'.repeat(150), await tokenFor({ name: '𠜎'.repeat(50) }));
    expect(await essence()).toMatch(/^note /m);
    expect(realTokens(await essence())).toBeLessThanOrEqual(500);
    const [, line] = (await relay.get(`/v1/issues?project=${project.slug}&format=text`)).split('\n');
    expect(line).toContain('1 note');
    expect(realTokens(line)).toBeLessThan(50);
  });
});
