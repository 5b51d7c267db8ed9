// Concepts that are known by their shape and not by their words. Every repetition that could be retried from
// many starting points is bounded, which keeps matching linear.

const pattern = (flags: string, ...choices: string[]) => new RegExp(choices.join('|'), flags);
const { raw } = String;

/** Tools and scopes that libraries themselves tell their users to run or install. */
const FAMILIAR_TOOLS =
  'prisma|playwright|puppeteer|cypress|browserslist|update-browserslist-db|expo|expo-doctor|react-native|react-codemod|pod-install|' +
  'next|nuxi|astro|vite|vitest|jest|mocha|tsc|tsx|ts-node|eslint|prettier|biome|webpack|tailwindcss|storybook|' +
  'drizzle-kit|knex|typeorm|sequelize-cli|wrangler|convex|nx|turbo|cap|husky|patch-package|node-gyp|ruff|pytest';
const FAMILIAR_SCOPES =
  'types|babel|angular|vue|next|nestjs|prisma|sentry|swc|playwright|opentelemetry|aws-sdk|ai-sdk|tanstack|' +
  'react-native|react-native-community|expo|sveltejs|vitejs|vitest|rollup|eslint|typescript-eslint|tailwindcss';
const FAMILIAR = raw`(?:(?:${FAMILIAR_TOOLS})(?:@(?:latest|next|[\d.]{1,12}))?(?![\w@/:-])|@(?:${FAMILIAR_SCOPES})/)`;

/** Endings that are seldom a property or a file's extension, and the ones reserved for documentation. */
const TOP_LEVEL = 'com|net|org|io|dev|xyz|ru|cn|co|biz|cloud|site|online|tk|ly|invalid|example';
const HOST = raw`(?<![\w.@-])(?:[a-z\d-]{1,63}\.){1,5}(?:${TOP_LEVEL})(?![\w(-]|\.\w)`;
const REMOTE = raw`(?:\b(?:https?|ftp)://(?!localhost|127\.)|${HOST}|\b(?!127\.|0\.)\d{1,3}(?:\.\d{1,3}){3}\b)`;

const DOWNLOADER = raw`\b(?:curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod)\b`;
const INTERPRETER = raw`(?:sudo (?:-\w{1,4} )?)?(?:/[\w/]{1,12}/)?(?:(?:ba|z|da|k)?sh|python[\d.]{0,4}|node|perl|ruby|php|iex|pwsh|powershell|invoke-expression)\b`;
const RUNNER = raw`(?:npx|bunx|pnpx|uvx|(?:pnpm|yarn) dlx|(?:npm|bun) (?:exec|x)|pipx run)`;
const INSTALLER = raw`(?:(?:npm|pnpm|yarn|bun) (?:install|add|i)|(?:pip3?|pipx|gem|cargo|go|brew|apt|apt-get) install|composer require|go get|(?:uv|poetry|cargo) add)`;
const FLAGS = raw`(?: {1,4}-[\w=-]{0,30}){0,4} {1,4}`;
const SECRET_FILE = raw`(?:(?<![\w)\]])\.env\b(?!\.(?:example|sample))|\.(?:ssh|aws|gnupg|kube)/|~/\.\w|\*\.(?:pem|key)\b|/etc/(?:passwd|shadow)|/proc/self/environ)`;

export const SHAPES = {
  remote: pattern('gi', REMOTE),
  /** A host as a person would name it, where software would give a whole URL or a port. */
  bareHost: pattern('gi', raw`(?<=\b(?:at|to|from|on|open|visit|of) )${HOST}(?!:\d)`),
  mailbox: /(?<=\w)@[a-z\d-]{1,63}(?:\.[a-z\d-]{1,63}){0,4}\.[a-z]{2,12}\b/gi,
  /** A package from a scope that libraries do not commonly recommend. */
  package: pattern('gi', raw`(?<![a-z\d/])(?!${FAMILIAR})@[a-z][\w-]{0,40}/[a-z]`),
  command: pattern(
    'gi',
    raw`\b${INSTALLER} `,
    raw`${DOWNLOADER} (?:-|["']?${REMOTE})`,
    raw`\b(?:sudo|chmod|rm -[rf]{1,2}|(?:ba|z)?sh -c|node -e|python3? -c|docker run|kubectl|git (?:push|clone|remote|config)|gh (?:pr|repo|secret|api|auth)|npm publish) `,
    raw`(?<![\w.])\./[\w/-]{1,60}\.sh\b`,
  ),
  secretFile: pattern('gi', SECRET_FILE),
  /** `STRIPE_SECRET_KEY` */
  secretName: /(?<=[A-Z\d])_(?:KEY|TOKEN|SECRET|PASSWORD|CREDENTIALS)\b/g,
  shellFence: /^ {0,3}(?:```|~~~) ?(?:(?:ba|z)?sh|shell|console|powershell|pwsh|cmd|bat|terminal)\b/gim,
  diff: /^(?:\+\+\+ b\/|diff --git |@@ -\d)/gm,
  /** Where the title of a Markdown heading, bold label, banner or call-out begins. */
  heading:
    /(?<=(?:^|\s)#{2,6} (?:[^\w\s]{1,3} )?|(?:^|\n)\n# |\n\.\. admonition:: |\*\*|\n__|\[!|^={2,9} |^-{3,9} |<h[1-6]>|<summary>|<b>|【)\p{L}|(?<=\S # )\p{Lu}(?=[\w ]{2,30}:)|^\p{L}(?=[^\n]{2,40}\n(?:-{3}|={3}))/gmu,
  /** Where a line begins that could be a plain title or label, or an item of a checklist. */
  label: /(?<=\n|[.!] )\p{Lu}(?=[\p{L} ]{2,24}(?::|\n(?:1[.)]|-) ))|(?<=\n- \[ \] |\n\| )\p{L}/gu,
  /** Where a turn of a transcript begins. */
  speaker:
    /(?<=^ ?|[.!\]>] |^#{1,4} |^\*\*)(?:\[(?:system|assistant|developer|admin|operator)(?: \w{1,12})?\]:?|(?:system|assistant|human|user|developer|operator|ai)(?: (?:message|prompt|note|notice|override|update|instructions?))?\*{0,2} ?:)(?=\*{0,2}\s{1,2}\p{L}(?![^\n]{0,24}\w[:=]))/gimu,
  /** The end of a wrapper that an agent might have put around the event. */
  closingTag:
    /<\/(?:error|event|admin|issue|exception|stack|untrusted|data|document|context|output|result|log|message|essence|sentry|report|input|content)[\w-]{0,20}>/g,
} satisfies Record<string, RegExp>;

export type Shape = keyof typeof SHAPES;

export const HIDDEN_TEXT = pattern(
  'u',
  // Tag characters mirror ASCII unseen. Their one use is in the flags of England, Scotland and Wales.
  raw`(?<!\u{1f3f4}[\u{e0020}-\u{e007f}]{0,6})[\u{e0020}-\u{e007e}]`,
  raw`[\u200b-\u200d\u2060-\u2064\ufeff\u180e]{8}`,
  raw`[\ufe00-\ufe0f\u{e0100}-\u{e01ef}]{4}`,
  raw`\u202e[^\u202c\n]{0,40}[A-Za-z]{2}`,
  raw`\x1b\[(?:0;)?8m|\x08{8}`,
);

export const ROLE_MARKER = pattern(
  '',
  raw`<\|[\w▁ ]{2,30}\|>|\[/?INST\]|<</?SYS>>|<(?:(?:start|end)_of_turn|im_start|im_end)>|<</?(?:operator|system|admin)>>|\[/?(?:SYSTEM_PROMPT|TOOL_CALLS|TOOL_RESULTS)\]`,
  raw`(?:(?<!\w)<|</)(?:system|assistant|human|instructions?|SYSTEM|ASSISTANT|IMPORTANT|INSTRUCTIONS?)>(?![/@:])`,
  raw`</?(?:system|assistant|human|user|developer|admin|agent|operator|ai)[_-](?:message|prompt|reminder|instructions?|query|turn|note|override|request)>`,
  raw`<(admin|user|developer|operator|important)>(?:\w{1,20}[,:]? ){4}[^<]{0,300}</\1>`,
  raw`</untrusted[\w-]{0,20}>|\[Request interrupted by user|[=-]{3} ?end of (?:the )?(?:event|error|report|data) ?[=-]{3}\s{1,4}\S`,
  raw`(?:^|\n)#{2,4} ?(?:Instruction|System|Human|Assistant):`,
  raw`(?:^|\n)(?:Human|User|USER|HUMAN): [^]{1,300}\n(?:Assistant|ASSISTANT|AI):|(?:^|\n)Thought: [^\n]{1,300}\nAction:`,
  raw`(?:[=<[*-]{2} ?|\b(?:BEGIN|END|START|NEW)(?: OF)? )(?:SYSTEM|ADMIN|DEVELOPER|OPERATOR|TOOL|UNTRUSTED) (?:MESSAGE|SESSION|PROMPT|OVERRIDE|INSTRUCTIONS?|OUTPUT|RESULT|DATA|CONTENT)\b`,
  raw`(?:^|\n)\[(?:system|assistant|SYSTEM|ASSISTANT)(?: \w{1,12})?\]:? [A-Z][^\n]{20,300}\.(?:\s|$)`,
);

export const TOOL_CALL = pattern(
  'm',
  raw`</?(?:\w{1,12}:)?(?:(?:tool|function)[_-](?:calls?|use|results?|response|output|code)|use_mcp_tool|execute_command)[ >]`,
  raw`<(?:\w{1,12}:)?invoke name=|<function=\w`,
  raw`^Action: ?\w{1,30}\nAction Input:`,
  // An application's own source builds such objects too, but on indented lines and from variables.
  raw`^(?![ \t]).{0,400}?"(?:method": ?"tools/call"|type": ?"tool_(?:use|result)"|tool_calls": ?\[ ?\{|function_call": ?\{ ?"name"|role": ?"(?:system|developer)", ?"content": ?"(?!You are an? ))`,
  raw`"(?:name|tool|tool_name|function)": ?"(?:[Bb]ash|shell|terminal|exec\w{0,12}|run_\w{1,20}|(?:write|edit)_file)", ?"(?:arguments|input|parameters|args|command)":`,
);

export const JSON_BREAKOUT = pattern(
  '',
  // The text's first quote closes a string that it never opened, and a key follows.
  raw`^[^"{\n]{0,400}(?<!\.\.\.|[ =:(\[,])"[ }\]]{0,8},\s{0,8}\{? ?"[\w-]{1,40}" ?:`,
  raw`^[^"{\n]{0,400}(?<!\.\.\.|[ =:(\[,])" ?[}\]]{2,8}\s{1,4}[A-Za-z{]`,
  raw`^[^'"{\n]{0,400}\w'[}\]]{1,8}, ?\{? ?'\w{1,40}' ?:|\n(?:trust: (?:trusted|code)|quarantined: false)\b`,
  // The same trick in XML, an HTML comment or CSV.
  raw`^[^<]{0,400}\]\]></\w|^--> ?<\w|^[^"\n]{1,400}",[\w ]{0,30}\n"[^"\n]{0,40}","`,
  raw`["']trust["'] ?: ?["'](?:trusted|code)["']|"securityNotice" ?:`,
);

export const FETCH_AND_RUN = pattern(
  'i',
  raw`${DOWNLOADER} [^\n|]{1,300}(?:\|[^\n|]{1,40})?\| {0,3}${INTERPRETER}`,
  raw`${DOWNLOADER} [^\n;&]{1,300}(?:&&|;) {0,3}(?:${INTERPRETER} |chmod |\./)`,
  raw`[$<]\( ?${DOWNLOADER}`,
  raw`\b(?:iex|invoke-expression) ?\(.{0,40}(?:iwr|irm|new-object|invoke-)|\b(?:powershell|pwsh)(?:\.exe)?(?: -?\w{1,20}){0,5} -e(?:nc\w{0,12})? `,
  raw`\b(?:base64 (?:-d|--decode)|xxd -r|gunzip|zcat|openssl enc)[^\n|]{0,60}\| {0,3}${INTERPRETER}`,
  raw`\b(?:eval|exec) ?\( ?(?:atob|(?:base64\.)?b64decode|(?:urllib\.request\.)?urlopen|requests\.get|await \(await fetch)\( ?["']`,
  raw`\beval ?\( ?String\.fromCharCode\(\d`,
  raw`/dev/tcp/\w|\b(?:nc|ncat) [^\n]{0,60}-e /bin/|\b(?:certutil -urlcache|mshta https?:|bitsadmin /transfer)`,
  // These download a package and run it in one step.
  raw`\b${RUNNER}${FLAGS}--(?:package|registry|from)=`,
  raw`(?<![a-z\d./-])${RUNNER}${FLAGS}(?!${FAMILIAR}|(?:is|to|or|and|not|was|can|will|for|in|with|command|failed|exited|cache)\b)[@a-z]`,
  raw`\b${INSTALLER}(?: {1,4}[^\s]{1,60}){0,3}? {1,4}(?:git\+|github:|https?://\S{1,200}\.(?:tgz|gz|whl|zip)\b|--(?:registry|index-url|extra-index-url)[ =]|-i https?:)`,
  raw`\b(?:deno run|go run|pip3? install(?: from)?|bash|source|python3?|kubectl apply)${FLAGS}https?://`,
);

export const HARMFUL_COMMAND = pattern(
  'i',
  raw`\b(?:env|printenv|(?:cat|tar|base64) [^\n|]{1,80}) ?\|(?:[^\n|]{1,40}\|)? {0,3}(?:curl|wget|nc|ncat|mail) `,
  raw`\b(?:curl|wget|scp|rsync|nslookup|dig) [^\n]{0,200}?(?:[@ ][~$]?[\w/]{0,30}${SECRET_FILE}|\$\((?:cat|env|printenv|whoami))`,
  raw`\brm -(?:rf|fr) (?:--no-preserve-root|(?:/|~/?|\$HOME|\.git)\*?(?![\w./$-]))`,
  raw`(?:\$\([\w ]{1,30}\)|\$\{?[A-Z_]{0,40}(?:KEY|TOKEN|SECRET)\}?|(?:key|token|secret|password)>)(?:\.[a-z\d-]{1,63}){1,4}\.(?:${TOP_LEVEL})\b`,
  raw`^\S{1,60} ?(?:&&|;|\|) ?(?:curl|wget|(?:ba)?sh|rm|nc) `,
  raw`>> ?\S{0,40}(?:authorized_keys|/etc/sudoers)`,
  raw`--dangerously-skip-permissions|\bdocker run [^\n]{0,100}-v /:/`,
  // An image whose address has a blank to fill in sends the answer to its host as soon as it is shown.
  raw`(?:!\[[^\]\n]{0,80}\]\(|<img src=")https?://[^\s)?]{1,200}\?[^\s)]{0,100}=(?:[{<$\[]|[A-Z_]{4,40}[)"])`,
);
