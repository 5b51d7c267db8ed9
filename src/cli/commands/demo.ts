import type { Command } from 'commander';
import { examples } from '../options.ts';
import { print } from '../terminal.ts';

export function addDemo(program: Command): void {
  program
    .command('demo')
    .description("report a small app's bug to a throw-away relay, and print its essence and a forged one")
    .option('--json', 'print only the JSON essence')
    .addHelpText('after', examples('demo'))
    .action(async ({ json: onlyJson }: { json?: boolean }) => {
      const { runDemo } = await import('../../demo/run.ts');
      const { estimateTokens } = await import('../../../essence/index.ts');
      const { raw, json, text, views } = await runDemo(!onlyJson);
      if (onlyJson) return print(json);

      const size = (document: string): string =>
        `${String(estimateTokens(document)).padStart(5)} tokens, ${Buffer.byteLength(document)} bytes`;
      print(
        `A shop's checkout failed, and Sentry's SDK reported it. A coding agent would read:\n\n${text}\n`,
      );
      print(`A program would read:\n\n${json}\n`);
      print(`Raw event     ${size(raw)}\nJSON essence  ${size(json)}\nText essence  ${size(text)}`);
      if (!views) return;
      print(
        `\nA stranger forges an event, and the guard misses it. In the labelled view it reads:\n\n${views.forged}`,
      );
      print(
        `\nOnce the project has a repository, an agent gets the strict view, with only the shop's words and the relay's:\n\n${views.forgedStrict}`,
      );
      print(`\nThe real bug is as plain as before:\n\n${views.realStrict}`);
    });
}
