/** Words that environments are named with. Nobody can make an instruction of them. */
const CONVENTIONAL = new Set(
  `prod production prd live stage staging stg preprod pre preview canary dev development local localhost test testing
  qa uat ci cd demo sandbox beta alpha nightly edge internal integration int review perf load debug release blue green
  main env east west north south central asia europe apac emea usa region web api worker mobile ios android vercel`.split(
    /\s+/,
  ),
);

/** Whether an essence may list an environment that its pinned event did not name: `staging` or `prod-eu-west-1`. */
export function isConventional(environment: string): boolean {
  const words = environment.toLowerCase().split(/[-_. ]/);
  const isCode = (word: string): boolean => /^[a-z]{0,2}\d{0,5}$/.test(word);
  return (
    words.length <= 4 &&
    words.some((word) => CONVENTIONAL.has(word.replace(/\d{1,3}$/, ''))) &&
    words.every((word) => isCode(word) || CONVENTIONAL.has(word.replace(/\d{1,3}$/, '')))
  );
}
