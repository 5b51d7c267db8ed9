import type { Command } from 'commander';
import { ago } from '../../time.ts';
import { call, callJson } from '../client.ts';
import { type RemoteOptions, remoteCommand } from '../options.ts';
import { print, printJson, printTable } from '../terminal.ts';
import { addTriage } from './triage.ts';

export function addIssues(program: Command): void {
  remoteCommand(
    program,
    'issues [query...]',
    'list and search issues',
    'issues',
    'issues checkout.js --since 24h',
    'issues --sort users --json',
  )
    .option('--query <words>', 'words, a stack line, key:value, an id or a URL')
    .option('--project <slug>', 'only this project')
    .option(
      '--status <status>',
      'new, ongoing, escalating, regressed, resolved, ignored or all (default: the open ones)',
    )
    .option('--environment <name>', 'only issues seen there')
    .option('--release <version>', 'only issues seen in it')
    .option('--first-release <version>', 'only issues that began in it, or in the latest')
    .option('--since <time>', 'only issues seen since: 24h, 7d or an ISO time')
    .option('--sort <order>', 'priority, lastSeen, firstSeen, events, users or actionability')
    .option('--limit <count>', 'up to 100')
    .option('--cursor <cursor>', 'where the page before ended')
    .action(list);

  remoteCommand(program, 'essence <id>', "print an issue's essence", 'essence SHOP-42', 'essence 42 --json')
    .option('--format <format>', 'text or json')
    .action(async (id: string, options: RemoteOptions & { format?: string }) => {
      const format = options.json ? 'json' : (options.format ?? 'text');
      print(await call(options, 'issue_essence', { issueId: id, format }));
    });

  remoteCommand(
    program,
    'breakdown <id>',
    'print who and what an issue hits',
    'breakdown SHOP-42',
    'breakdown SHOP-42 --key tenant',
  )
    .option('--key <key>', 'only this key, with more of its values')
    .action(async (id: string, options: RemoteOptions & { key?: string }) => {
      const format = options.json ? 'json' : 'text';
      print(await call(options, 'issue_breakdown', { issueId: id, key: options.key, format }));
    });
  addTriage(program);
}

async function list(words: string[], options: RemoteOptions & { query?: string }): Promise<void> {
  const { url: _, token: __, data: ___, json, ...filter } = options;
  const page = await callJson(options, 'list_issues', { query: words.join(' '), ...filter });
  if (json) return printJson(page);
  if (page.notice) console.error(page.notice);
  if (page.issues.length === 0) return print('No issues match.');

  printTable(page.issues, {
    ID: (issue) => issue.shortId,
    STATUS: ({ status, noise, causedBy: [cause] }) =>
      status + (noise ? ' (noise)' : cause ? ` (echo of ${cause.shortId})` : ''),
    EVENTS: (issue) => issue.events,
    USERS: (issue) => issue.usersAffected,
    'LAST SEEN': (issue) => ago(Date.parse(issue.lastSeen), Date.now()),
    TITLE: (issue) => issue.title,
    'MESSAGE (UNTRUSTED)': (issue) => issue.exceptionValue?.value,
  });
  if (page.nextCursor) console.error(`There are more. Add --cursor ${page.nextCursor}`);
}
