import type { Command } from 'commander';
import { call, callJson } from '../client.ts';
import { type RemoteOptions, remoteCommand } from '../options.ts';
import { print, printJson } from '../terminal.ts';

type StatusOptions = RemoteOptions & { pr?: string; release?: string; untilEscalating?: boolean };

export function addTriage(program: Command): void {
  remoteCommand(
    program,
    'resolve <ids...>',
    'mark issues as fixed',
    'resolve SHOP-42 --release next --pr https://github.com/acme/shop/pull/118',
  )
    .option('--release <version>', 'the release that holds the fix, or next')
    .option('--pr <pr>', 'the pull request that fixed it')
    .action(setStatus('RESOLVED'));
  remoteCommand(program, 'ignore <ids...>', 'hide issues, however often they happen', 'ignore SHOP-42')
    .option('--until-escalating', 'only until they happen far more often')
    .action(setStatus('IGNORED'));
  remoteCommand(program, 'reopen <ids...>', 'undo resolve or ignore', 'reopen SHOP-42').action(
    setStatus('ONGOING'),
  );

  remoteCommand(
    program,
    'note <id> <text>',
    'leave a note on an issue',
    'note SHOP-42 "Not the cache."',
  ).action(async (issueId: string, text: string, options: RemoteOptions) => {
    const noted = await callJson(options, 'add_note', { issueId, text });
    if (options.json) return printJson(noted);
    print(`The note is on ${noted.shortId}.`);
    if (!noted.strict)
      print("Strict readers only see that there is one, since this token reads senders' words.");
  });

  remoteCommand(program, 'merge <id> <into>', 'merge an issue into another', 'merge SHOP-43 SHOP-42').action(
    async (issueId: string, into: string, options: RemoteOptions) => {
      const issue = await callJson(options, 'merge_issue', { issueId, into });
      if (options.json) printJson(issue);
      else print(`Merged into ${issue.shortId}.`);
    },
  );

  remoteCommand(program, 'releases', 'list releases and where they run', 'releases --project shop')
    .option('--project <slug>', 'only this project')
    .option('--limit <count>', 'up to 100')
    .option('--cursor <cursor>', 'where the page before ended')
    .action(async (options: RemoteOptions & Record<'project' | 'limit' | 'cursor', string | undefined>) => {
      const { project, limit, cursor, json } = options;
      print(await call(options, 'list_releases', { project, limit, cursor, format: json ? 'json' : 'text' }));
    });
}

function setStatus(status: string): (ids: string[], options: StatusOptions) => Promise<void> {
  return async (ids, options) => {
    const { pr, release, untilEscalating } = options;
    const change = { status, pr, release, untilEscalating };
    const answer =
      ids.length === 1
        ? await callJson(options, 'update_issue', { issueId: ids[0], ...change })
        : await callJson(options, 'update_issues', { ids, ...change });
    if (options.json) return printJson(answer);
    for (const { shortId } of 'issues' in answer ? answer.issues : [answer])
      print(`${shortId} is ${status.toLowerCase()}.`);
  };
}
