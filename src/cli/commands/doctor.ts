import type { Command } from 'commander';
import { callJson } from '../client.ts';
import { showChecks } from '../health.ts';
import { type RemoteOptions, remoteCommand } from '../options.ts';
import { print, printJson } from '../terminal.ts';

export function addDoctor(program: Command): void {
  remoteCommand(
    program,
    'doctor',
    'check how projects are set up, and say what to mend',
    'doctor',
    'doctor shop',
  )
    .argument('[project]', 'a slug (default: every project)')
    .action(async (slug: string | undefined, options: RemoteOptions) => {
      const slugs = slug
        ? [slug]
        : (await callJson(options, 'list_projects')).projects.map((one) => one.slug);
      const projects = [];
      for (const slug of slugs)
        projects.push({ slug, ...(await callJson(options, 'read_health', { slug })) });

      if (options.json) printJson(slug ? projects[0] : { projects });
      else print(projects.map((project) => `${project.slug}\n${showChecks(project)}`).join('\n\n'));
      if (projects.some(({ checks }) => checks.some(({ ok }) => !ok))) process.exitCode = 1;
    });
}
