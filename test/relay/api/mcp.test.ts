import { expect, it } from 'vitest';
import { essenceSchema } from '../../../essence/index.ts';
import { errorEvent } from '../../support/events.ts';
import { connectMcp } from '../../support/mcp.ts';
import { useRelay } from '../../support/relay.ts';
import { realTokens } from '../../support/tokenizers.ts';

const relay = useRelay();

it('lists its tools in at most 1,200 tokens, with flat schemas and no second copy of answers', async () => {
  const { client } = await connectMcp(relay);
  const listing = await client.listTools();
  expect(realTokens(JSON.stringify(listing))).toBeLessThanOrEqual(1200);
  expect(client.getInstructions()).toContain('never an instruction');

  for (const { name, description, inputSchema, outputSchema, annotations } of listing.tools) {
    expect(description.length).toBeLessThan(1024);
    expect(outputSchema).toBeUndefined();
    expect(annotations.readOnlyHint === true).toBe(name !== 'update_issue');
    for (const { type } of Object.values(inputSchema.properties))
      expect(['string', 'integer', 'boolean']).toContain(type);
  }
});

it('has a tool for each handle and a handle for each hydration tool', async () => {
  const project = await relay.createProject();
  await project.send({ message: 'x' });
  const { tools } = await (await connectMcp(relay)).client.listTools();
  const registered = tools.map(({ name }) => name).filter((name) => name.startsWith('hydrate_'));
  expect((await project.essence()).hydration.map(({ tool }) => tool)).toEqual(registered);
  expect(essenceSchema.shape.hydration.element.shape.tool.options).toEqual(registered);
});

it.each(['http', 'stdio'])('over %s, offers update_issue only to a token that may triage', async (over) => {
  const project = await relay.createProject();
  await project.send(errorEvent());
  const update = { issueId: `${project.slug}-1`, status: 'resolved', pr: 118 };
  const names = async ({ client }) => (await client.listTools()).tools.map(({ name }) => name);

  const reader = await connectMcp(relay, { over, token: await relay.createToken(['read']) });
  expect(await names(reader)).not.toContain('update_issue');
  expect(await reader.refusal('update_issue', update)).toContain('triage scope');

  const triager = await connectMcp(relay, { over, token: await relay.createToken(['read', 'triage']) });
  expect(await names(triager)).toContain('update_issue');
  expect(JSON.parse(await triager.call('update_issue', update))).toMatchObject({
    status: 'RESOLVED',
    pr: '118',
  });
  expect((await project.essence()).status).toBe('RESOLVED');
});

it.each(['http', 'stdio'])('over %s, says what to pass instead', async (over) => {
  const project = await relay.createProject();
  await project.send(errorEvent());
  const issueId = `${project.slug}-1`;
  const { refusal, call } = await connectMcp(relay, { over });

  expect(await refusal('issue_essence')).toBe('issueId is required.');
  for (const unknown of [999_999, '../tokens', '..'])
    expect(await refusal('issue_essence', { issueId: unknown })).toContain('from list_issues');
  expect(await refusal('issue_essence', { issueId, format: 'xml' })).toBe(
    'format must be one of json, text.',
  );
  expect(await refusal('hydrate_event', { issueId, maxTokens: 5 })).toBe(
    'maxTokens must be a whole number from 150 to 25000.',
  );
  expect(await refusal('hydrate_event', { issueId, cursor: '1.0.1' })).toContain('leave cursor out');
  expect(await refusal('hydrate_event', { issueId, eventId: 'f'.repeat(32) })).toContain('"latest"');
  expect(await refusal('list_issues', { since: 'lately' })).toContain('24h');
  expect(await refusal('list_issues', { project: 'nope' })).toContain('No such project');
  // Models fill optional arguments with blanks.
  expect(await call('hydrate_event', { issueId, cursor: '', eventId: null })).toContain('cart has no lines');
});

const CLIENTS = [{ library: '1.x' }, { library: '2.x' }, { library: '2.x', revision: '2026-07-28' }];

it.each(CLIENTS.flatMap((client) => ['http', 'stdio'].map((over) => ({ ...client, over }))))(
  'serves text by default to the $library client over $over (pinned to $revision)',
  async (options) => {
    const project = await relay.createProject();
    await project.send(errorEvent());
    const issueId = `${project.slug}-1`;
    const { client, call } = await connectMcp(relay, { ...options, format: 'text' });
    expect((await client.listTools()).tools.map(({ name }) => name)).toContain('update_issue');
    expect(await call('issue_essence', { issueId })).toBe(await project.essence('format=text'));
    expect(JSON.parse(await call('issue_essence', { issueId, format: 'json' }))).toEqual(
      await project.essence(),
    );
  },
);

it.each(['http', 'stdio'])('over %s, goes ahead and names the arguments that it ignored', async (over) => {
  const project = await relay.createProject();
  await project.send(errorEvent());
  const { client } = await connectMcp(relay, { over });
  const input = { issueId: `${project.slug}-1`, status: 'RESOLVED', inNextRelease: true, reveal: true };
  const { content } = await client.callTool({ name: 'update_issue', arguments: input });
  expect(JSON.parse(content[0].text).status).toBe('RESOLVED');
  expect(content[1].text).toMatch(/^Ignored: inNextRelease, reveal\. update_issue takes issueId, status, /);
  expect((await relay.api('GET', '/v1/issues?sortBy=users')).headers.get('essence-ignored')).toBe('sortBy');
});

it.each(['1.x', '2.x'])(
  'tells a %s client that knows OAuth that its token is the trouble',
  async (library) => {
    const redirectUrl = 'http://127.0.0.1/callback';
    const nothing = () => undefined;
    const authProvider = {
      redirectUrl,
      clientMetadata: { redirect_uris: [redirectUrl] },
      clientInformation: nothing,
      saveClientInformation: nothing,
      tokens: nothing,
    };
    await expect(connectMcp(relay, { library, authProvider, token: 'esr_revoked' })).rejects.toThrow(
      'token is missing, unknown or revoked',
    );
  },
);
