// What an environment's name says about who uses it.

/** How near an environment is to users. Staging is `shared`, and so is any name that says nothing. */
export const STAGES = { development: 0, preview: 1, shared: 2, production: 3 };

/** Builds of a branch, a test run or a laptop: `vercel-preview`, `pr-118`, `review/cart`, `local`. */
const PREVIEW =
  /(?<![a-z])(?:(?:preview|review|branch|feature|ephemeral|local|localhost|dev|develop|debug|test|testing|ci)s?(?![a-z])|[pm]r\W?\d)/i;

export function isDevelopment(environment: string): boolean {
  return environment.toLowerCase() === 'development';
}

/** `production`, `prod-eu` or `vercel-production`, and not `pre-prod`. */
export function isProduction(environment: string): boolean {
  return /(?<![a-z]|pre.|non.)(?:prod|production|prd|live)(?![a-z])/i.test(environment);
}

export function stageOf(environment: string): number {
  if (isProduction(environment)) return STAGES.production;
  if (isDevelopment(environment)) return STAGES.development;
  return PREVIEW.test(environment) ? STAGES.preview : STAGES.shared;
}

/** Of these environments, those that are nearest to users. */
export function mainEnvironments(environments: string[]): string[] {
  const nearest = Math.max(...environments.map(stageOf));
  return environments.filter((name) => stageOf(name) === nearest);
}
