// Connects a checkout: works out what is missing, shows it, asks, and then does it.

import { hostname } from 'node:os';
import { diffLines } from 'diff';
import { type ProjectAnswer, slugInput } from '../../../api/projects.ts';
import { allows, type Scope } from '../../../api/scopes.ts';
import { command } from '../../command.ts';
import { Problem } from '../../problem.ts';
import { LOOPBACK } from '../../projects/first-try.ts';
import { addressOf, callJson } from '../client.ts';
import { showChecks } from '../health.ts';
import { confirm, print } from '../terminal.ts';
import { type Checkout, readCheckout } from './checkout.ts';
import { variableOf } from './entries.ts';
import { type FileChange, planFiles, writeFile } from './files.ts';
import { CLIENTS, type InitOptions } from './options.ts';

/** One change, with the words that announce it. `run` may give something to tell the person afterwards. */
interface Step {
  says: string;
  run(): Promise<string | undefined>;
}

export async function init(folder: string, options: InitOptions): Promise<void> {
  const checkout = await readCheckout(folder);
  const isAdmin = allows(await callJson(options, 'read_own_token'), 'admin');
  const { slug, project } = await pickProject(checkout, options);
  if (!project && !isAdmin)
    throw new Problem(
      'not_found',
      `No project is named ${slug}. Pass --project, or an admin's --token to create it.`,
    );

  const oauthUrl = await findOAuth(options);
  const variable = oauthUrl ? undefined : variableOf(slug);
  const url = `${oauthUrl ?? `${addressOf(options)}/mcp`}?format=text`;
  const steps = [
    !project && createProject(slug, options),
    isAdmin && !project?.repo && setRepository(slug, checkout, options),
    ...planFiles(checkout.root, options.client ?? [...CLIENTS], { url, variable }).map(changeFile),
    isAdmin && variable && (await createToken(slug, variable, options)),
  ].filter((step) => typeof step === 'object');

  if (steps.length === 0) print(`${checkout.root} is connected already. Nothing was changed.`);
  else
    print(`To connect ${checkout.root}, this will:\n\n${steps.map(({ says }) => `  ${says}`).join('\n')}\n`);
  if (steps.length > 0 && !options.yes && !(process.stdin.isTTY && (await confirm('Go ahead?'))))
    throw new Problem('bad_request', 'Nothing was changed. Pass --yes to go ahead without a question.');
  const isOther = project?.repo && ![checkout.root, checkout.remote].includes(project.repo);
  const remarks = [isOther ? `${slug} keeps the repository that it has, ${project.repo}.` : undefined];
  for (const step of steps) remarks.push(await step.run());

  const { dsn } = await callJson(options, 'read_project', { slug });
  const access = variable
    ? `Agents take their token from ${variable}. An admin makes another with:\n\n  ${command(`token create --agent --project ${slug}`, options.data)}`
    : 'Each agent asks you to sign in to the relay when it first connects.';
  for (const words of [`Give your Sentry SDK the DSN of ${slug}:\n\n  ${dsn}`, ...remarks, access])
    if (words) print(`\n${words}`);
  const checks = await callJson(options, 'read_health', { slug }).then(
    showChecks,
    ({ message }) => `  ${message}`,
  );
  print(`\nThe checks of doctor:\n\n${checks}`);
}

/** The project that was named, or else the one that has this repository, or else the one named after the folder. */
async function pickProject(
  { root, remote, slug: ownSlug }: Checkout,
  options: InitOptions,
): Promise<{ slug: string; project?: ProjectAnswer }> {
  const { projects } = await callJson(options, 'list_projects');
  const ours = projects.filter(({ repo }) => repo && (repo === root || repo === remote));
  if (options.project === undefined && ours.length > 1)
    throw new Problem(
      'bad_request',
      `Several projects have this repository. Pass --project with one of ${ours.map(({ slug }) => slug).join(', ')}.`,
    );
  const { data: slug, error } = slugInput.safeParse(options.project ?? ours[0]?.slug ?? ownSlug);
  if (error) throw new Problem('bad_request', `--project ${error.issues[0]?.message}.`);
  return { slug, project: projects.find((project) => project.slug === slug) };
}

/** The public address of /mcp, if the relay offers OAuth there. It is asked as an agent would ask. */
async function findOAuth(options: InitOptions): Promise<string | undefined> {
  const { headers } = await fetch(`${addressOf(options)}/mcp`, { method: 'HEAD' });
  const publicUrl = /resource_metadata="(.+?)\/\.well-known\//.exec(
    headers.get('www-authenticate') ?? '',
  )?.[1];
  return publicUrl && `${publicUrl}/mcp`;
}

function createProject(slug: string, options: InitOptions): Step {
  return {
    says: `create the project ${slug}`,
    run: async () => void (await callJson(options, 'create_project', { slug })),
  };
}

/** A relay on this machine reads the folder, unless it runs in a container. Any other fetches from the remote. */
function setRepository(slug: string, { root, remote }: Checkout, options: InitOptions): Step | undefined {
  const isLocal = LOOPBACK.test(new URL(addressOf(options)).hostname);
  const repos = [isLocal && root, remote].filter((repo) => typeof repo === 'string');
  if (repos.length === 0) return undefined;
  return {
    says: `set the repository of ${slug} to ${repos.join(', or if the relay cannot read that to ')}`,
    async run() {
      let refusal: string | undefined;
      for (const repo of repos) {
        refusal = await callJson(options, 'update_project', { slug, repo }).then(
          () => undefined,
          ({ message }) => `The repository was not set: ${message}`,
        );
        if (!refusal) break;
      }
      return refusal;
    },
  };
}

function changeFile(change: FileChange): Step {
  const { name, before, after } = change;
  const changed = name.endsWith('.md')
    ? []
    : diffLines(before, after).filter((part) => part.added || part.removed);
  const lines = changed.flatMap(({ added, value }) =>
    value
      .replace(/\r?\n$/, '')
      .split(/\r?\n/)
      .map((line) => `    ${added ? '+' : '-'} ${line}`),
  );
  return {
    says: [`${before ? 'change' : 'create'} ${name}`, ...lines].join('\n'),
    run: async () => void writeFile(change),
  };
}

/** Its name tells a second run on this machine that there is one already. */
async function createToken(slug: string, variable: string, options: InitOptions): Promise<Step | undefined> {
  const name = `Agents for ${slug} on ${hostname()}`.slice(0, 100);
  const scopes: Scope[] = options.triage ? ['read', 'triage'] : ['read'];
  const { tokens } = await callJson(options, 'list_tokens');
  if (tokens.some((token) => token.name === name && scopes.every((scope) => allows(token, scope))))
    return undefined;
  return {
    says: `make a strict token that may ${scopes.join(' and ')} in ${slug}, and print it`,
    async run() {
      const { token } = await callJson(options, 'create_token', { name, scopes, project: slug, agent: true });
      return `Put this in your shell's profile, outside the checkout. It is shown only now:\n\n  export ${variable}=${token}`;
    },
  };
}
