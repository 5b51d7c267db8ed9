// What an environment's name says about who uses it.

export function isDevelopment(environment: string): boolean {
  return environment.toLowerCase() === 'development';
}

/** `production`, `prod-eu` or `vercel-production`, and not `pre-prod`. */
export function isProduction(environment: string): boolean {
  return /(?<![a-z]|pre.|non.)(?:prod|production|prd|live)(?![a-z])/i.test(environment);
}

/** Of these environments, the production ones if there are any, else all but development, else that one. */
export function mainEnvironments(environments: string[]): string[] {
  const tiers = [environments.filter(isProduction), environments.filter((name) => !isDevelopment(name))];
  return tiers.find((tier) => tier.length > 0) ?? environments;
}
