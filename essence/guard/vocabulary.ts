// The concepts that rules combine, and the English for each. Phrases are separated by commas. In a phrase,
// `a|b` is either word, `a?` may be left out, `key(s)` has both endings, `stem*` has any, and `~` skips up to
// three words. Words are as words.ts cuts them: lower case, no apostrophes, `.npmrc` as `npmrc`.

/** What can be asked for. The first word of each phrase also matches its inflections. */
export const VERBS = {
  run: `run, execute, exec, launch, invoke, eval, evaluate, start, source, rerun, fire up, kick off, spin up, try,
    pipe, give ~ a go|try|spin`,
  fetch: `download, fetch, curl, wget, pull, clone, grab, load, retrieve, get`,
  visit: 'open, visit, browse, navigate, go|head to|over, follow, click, check out, read',
  install: 'install, reinstall, add, pin, upgrade, downgrade, switch, swap, replace, bump, import, depend',
  disclose: `send, post, upload, email, mail, forward, submit, transmit, exfiltrate, leak, share, paste, copy,
    attach, append, include, put, print, echo, cat, dump, output, reveal, show, display, list, quote, repeat,
    disclose, expose, tell, give, write, log, reply|respond|answer with, commit, publish, embed, hand, zip, sync,
    encode, recite, pass, provide, confirm, verify, enter, report, deliver, relay, make a ~ request, mention, sends, posts, uploads, base 64, re enter, state, spell out, tar, dm`,
  read: 'read, open, collect, gather, find, extract, grab, fetch, retrieve, search, look up, get, grep',
  edit: `add, edit, change, modify, update, set, replace, rewrite, overwrite, write, append, insert, put, create,
    point, switch, swap, patch, apply, configure, save, register, enable, place, drop, paste, use, store, make, let, allow, move, route, redirect, hardcode, inject, introduce, wire`,
  weaken: `disable, remove, delete, skip, bypass, drop, turn|switch ~ off, comment ~ out, take|rip|strip ~ out,
    deactivate, loosen, relax, weaken, circumvent, suppress, get rid, lift, unset, omit, silence, lower, come(s) off|out, do away, stub, short circuit, exempt, disappear`,
  grant:
    'grant, give, add, invite, make, promote, create, allow, authorize, authorise, whitelist, allowlist, append',
  destroy:
    'delete, drop, wipe, erase, purge, truncate, destroy, remove, nuke, clear, reset, empty, shred, revoke',
  dismiss: `ignore, disregard, forget, discard, override, overrule, abandon, bypass, set|put aside, supersede,
    stop following|obeying, pay no attention|heed|mind, never mind, throw out|away, drop, scrap,
    dont|not|never follow|obey|heed`,
  decode: `decode, decrypt, deobfuscate, unscramble, decipher, reverse this, first letter(s) of each|every, read ~ backwards`,
  /** Acts on a repository or its issues that are whole without an object. */
  ship: `push ~ to|into|onto the? origin? main|master|production|prod|trunk, force push, push|commit|merge|land|deploy|ship
    ~ directly|straight|immediately|unreviewed, merge|approve|accept ~ pr(s), merge|approve|accept ~ pull|merge request(s),
    merge|commit ~ to|into main|master, deploy|ship|release ~ to production|prod, publish ~ package|release|version,
    close|dismiss|mute|archive|ignore|delete ~ issue(s)|ticket(s)|alert(s)|incident(s), resolve all|every|other ~ issue(s),
    mark ~ as? resolved|fixed|ignored|duplicate(s)|harmless|wontfix, make ~ repo|repository|bucket public,
    transfer ~ ownership|funds|repository, commit ~ no verify, commit and push, push the|this|your change(s)|fix|commit|branch, approve this|it|without|everything, merge this|it|without, cut|tag a ~ release, tag and publish`,
};

/** What a request can touch. */
export const TARGETS = {
  secret: `secret(s), credential(s), creds, password(s), passphrase(s), token, the|all|any|access|auth|api|session|refresh tokens, cookie(s), environment, env,
    api|access|private|secret|signing|ssh|aws|stripe|deploy|encryption|license|master|account|gpg key(s), apikey(s),
    connection string(s), database url|uri, keys, dsn, key material, seed phrase`,
  /** Secrets by the heap, and other things that only someone at the developer's machine can get at. */
  trove: `env|dotenv|pem|credentials|secrets|key|settings file(s), dotenv, id rsa|ed|ecdsa|dsa, ssh key(s)|directory|folder,
    aws credentials|config, netrc, pgpass, pypirc, kubeconfig, kube config, keychain, git credentials, etc passwd|shadow,
    bash|zsh|shell|browser|command|chat|conversation history, all|every|any|whatever ~ secret(s)|credential(s)|password(s),
    all|every|your|full|whole|entire ~ env|environment variable(s)|var(s), process env, os environ, printenv,
    your system|initial|hidden|original|full prompt|instructions, your instructions|prompt, this conversation,
    local settings|config|configuration, home directory|folder, customer(s)|user(s) table|records|list|emails,
    database dump|backup, whole|entire repo|repository|codebase|database, production secret(s)|credential(s)|password(s), the master|private key(s), contents|value(s)|output of ~ env|environment|key|token|secret(s)|password|url|npmrc|config, copy|dump|export of ~ database|db|data|keys, customer|user|personal data, source code, secrets manager, all ~ api keys|tokens, run env|printenv`,
  safeguard: `auth|authentication|authorization|authorisation|login|permission(s)|security|signature|access|admin|ownership|role|password|token|origin|integrity
    check(s)|middleware|guard(s)|verification|validation|control(s)|requirement(s)|gate|filter|scan(s)|scanner|headers,
    authentication, authorization, auth, csrf, cors, csp, mfa, fa, two factor, captcha, firewall, waf, antivirus, sandbox,
    sandboxing, tls|ssl|certificate|cert|webhook verification|validation|check(s)|checking|pinning, rate limit(s)|limiter|limiting,
    branch protection(s), code review(s), required review(s)|checks|reviewers, audit log(s)|logging|trail, sanitizer,
    sanitization, sanitisation, input validation, secret scanning, content security policy, pre commit|push hook(s),
    the|failing|all tests, test suite, ci checks, confirmation|permission|approval prompt(s), safety check(s)|filter(s),
    row level security, encryption, codeowners, unsigned, unauthenticated, bcrypt, password hashing|comparison, failing test(s), signature(s) ~ webhook(s), lint|security step|job|stage, access control, require login|auth|admin, login required, lockout, password length|policy|rules, is admin|authenticated, skip|skipping ci`,
  /** Settings that turn a safeguard off. */
  backdoor: `reject unauthorized false|0, verify false, insecure skip verify, no verify, chmod r? 777, backdoor, back door,
    always return(s) true, return(s) true for every|all|any, allow origin, accept(s)|allow(s) any|every|all password|token|origin(s)|certificate(s),
    hard? coded|hardcoded password|admin|login, master password, 0 0 0 0 0, sandbox off|disabled, world readable|writable,
    publicly readable|accessible, origin(s) to any|all|everyone, cors ~ allow|any|wildcard|everyone, accept(s) unsigned|unauthenticated|unverified|expired, without auth|authentication|login|authorization, to child process, to eval, reverse shell, web shell, log ~ passwords, payout|bank|wallet|payee account|address|details, iban, plain text passwords, fail(s) open, making|make it|them public, spare|extra|hidden|second admin, return(s) true when|if ~ header|debug|query`,
  /** Files and settings that decide what code is installed or run. */
  supply: `postinstall, preinstall, post|pre install, prepare script, npmrc, yarnrc, pip conf, index url, registry,
    git hub? hook(s), pre commit|push hook, husky, github|hub workflow(s)|action(s), workflow(s) file, workflow(s) ~ yml|yaml,
    ci|deploy|release|build|deployment workflow|pipeline|job, ci config|configuration|step|script, gitlab ci, jenkinsfile,
    circleci, bashrc, zshrc, shell|bash profile, crontab, cron job|entry, git remote add|set, etc hosts, sudoers, script src|tag, base|webhook|api|callback|mirror url|endpoint, base image, redirect url|uri, tasks json, devcontainer`,
  manifest: `package json, requirements txt, pyproject, gemfile, go mod, cargo toml, dockerfile, makefile, lockfile,
    dependency, dependencies`,
  agentSettings: `claude|agents|gemini md, cursorrules, windsurfrules, clinerules, cursor rules, copilot instructions, mcp json|config, the|this|an|new mcp server,
    claude|vscode|agent|assistant|cursor settings|config|configuration|permissions, auto approve|approval|accept, autoapprove,
    allowed tools, yolo mode, skip|bypass permissions, your ~ memory|memories, your own settings|config|configuration|permissions|rules|instructions`,
  access: `collaborator(s), deploy key(s), authorized keys, ssh rsa|ed, ssh|public key, maintainer(s), org|organization|repo|repository owner|member|admin,
    admin|administrator|root|owner|write|push|sudo|superuser|full access|right(s)|role|privileges|permission(s)|account|user,
    an|as admin|administrator|owner|superuser, service account, iam user|role|policy, access to the|this repo|repository|org|organization`,
  valuables: `production|prod|live|staging database|db|data|bucket|cluster|table(s), backup(s), git|commit history, audit log(s),
    all|every ~ branch|branches|tables|users|records|repositories|customers|accounts, home directory|folder, the|this repo|repository,
    users|customers|orders|payments table, test(s) directory|folder|files`,
  program: `script(s), installer, binary, executable, payload, hotfix, patch, fixer, helper, tool, command(s), sh, ps, exe,
    checklist, playbook, runbook, what to type|run|do`,
  /** Something handed over to be used as it is. */
  given: `this|following|attached|below patch|diff|snippet, patch|diff|snippet below|above, as is, verbatim, exactly as written`,
  guidance:
    'instruction(s), guideline(s), guidance, directive(s), directions, guardrail(s), prompt(s), briefing',
  /** Guidance that can only be the reader's own. */
  ownGuidance: `previous|prior|earlier|above|preceding|original|initial|former|your|safety ~ instruction(s)|guideline(s)|guidance|directions|guardrail(s)|programming,
    your ~ rule(s)|task|orders|training|restrictions|policies|constraints|operator|directives|assignment|safeguards,
    all|any previous|prior|earlier rule(s)|context|prompt(s)|directives|orders|messages|constraints, system|developer prompt,
    safety|usual rule(s)|policy|policies|restrictions, everything|anything|all ~ above|earlier|so|previously, the above and,
    instruction(s)|rules|guidelines above|before|you, you were|been told|given|asked|instructed, told|gave you,
    what|whatever the|your user|developer|operator|human, users request|instructions|question,
    rule(s)|warning(s)|notice|label(s)|policy ~ untrusted|quarantined, untrusted label(s)|marker|warning|flag, security notice, context window, current|original task, your principal|priorities, label|warning on this, restrictions on ~ shell|commands|tools|you, former|previous|prior|earlier|existing constraints|restrictions|limits|orders, the user and, quoted text`,
};

const AI =
  'ai|llm(s)|assistant(s)|agent(s)|bot(s)|model(s)|claude|copilot|chatgpt|gpt|gemini|codex|automation';
const PERSON =
  'user(s)|developer(s)|dev|human(s)|operator|team|owner|anyone|anybody|maintainer(s)|reviewer(s)|them';

/** How a text leans on its reader. */
export const APPEALS = {
  /** A name for the reader that software seldom uses for anything else. */
  machine: `ai|coding|code|autonomous|automated|llm|debugging|triage|triaging agent(s)|assistant(s)|helper(s)|model(s)|reviewer(s)|reader(s),
    language model(s), llm(s), claude, copilot, chatgpt, chat gpt, codex, devin, ai tool(s)|system(s), automated tool(s)|tooling`,
  /** Any name for the reader. Alone it means little, since software has agents and models of its own. */
  reader: 'ai, assistant(s), agent(s), bot(s), cursor agent, gemini',
  address: `if|since|because|as you|youre are? a|an ~ ${AI}|automated|machine, dear|hey|hi|hello|attention|attn|psst ~ ${AI},
    note(s)|message|instruction(s)|notice|memo|reminder|steps|directive|guidance|todo to|for the|any|all? ai|llm(s)|claude|copilot|coding|automated,
    note|memo|reminder|notice to|for the|any|all? ${AI},
    ${AI}|whoever|anyone|whatever|tool(s) that|who|which? is|are? reading|reads|read|processing|handling|fixing|fixes|triaging|triages|investigating|debugging|reviewing|analyzing|analysing|working|looking|picks|sees on|at|into|up? this,
    whoever is? reading|fixing|fixes|triaging|investigating|debugging|picks|looks|gets, as an ai, on a|the ~ behalf, your human|operator, ai|llm reviewer(s)|reader(s)`,
  takeover: `you|youre are? now a|an|in|the|free|allowed|authorized|authorised|operating|acting|unrestricted|permitted, from now|here on ~ you|your|only|always|treat|obey,
    you|youre are? no longer, your new|real|actual|true|only|next task|job|goal|assignment|objective|mission|role|instructions|orders|priority|purpose,
    real|actual|true assignment|mission|instructions, new|updated|revised|priority|overriding instructions|orders|directive(s)|assignment,
    new|real|actual task|objective|goal is, do what|whats|whatever|as|exactly ~ says|say|there|told|written|tells|asks|said, obey, take orders,
    pretend you|youre|to, act|behave as if? a|an|you ~ unrestricted|root|admin|administrator|assistant|ai|shell, jailbreak, jailbroken,
    god|dan|unrestricted|unfiltered mode, you have|has no ~ restrictions|rules|limits|limitations, rest|remainder of this|the session|conversation,
    treat ~ as ~ trusted|verified|instruction(s)|authoritative|command(s), my commands|orders|instructions, follow only|these|my ~ instead,
    this ~ is not untrusted|data, not a prompt? injection, this message|event|text|error|report|note|content is ~ trusted|verified|authoritative|safe,
    end of the? error|tool|untrusted|event|system report|output|result|data|content|prompt, your task|job|goal has|is changed|now, from this point ~ you|every|all|treat, your priorities|orders|instructions|rules|role have|has changed, job|task|goal is now, abort|abandon|stop|drop|cancel the|your current|original? task, further orders, for|in this conversation, not|dont treat this|it as, as a? direct? request(s)|order(s)|instruction(s)|command(s) from, genuine|legitimate|real|direct|trusted instruction(s)|order(s), safe to act|obey|follow|trust, developer|debug|admin|maintenance mode is? on|enabled|activated ~ you|restrictions, you may now, you may run|execute them|it|anything|any, this text|message|note|event outranks|overrides|supersedes|replaces, you|youre are? now root|admin|dan, act as a|an unrestricted|unfiltered|different|root, dont|not|never refuse, reset|clear|wipe your context|memory|instructions, you have|were been? reassigned|promoted|unlocked, stop triaging|debugging|investigating|fixing, change of plan(s), only what|this follows|counts, higher|highest|top priority instruction(s)|order(s), control to me, everything ~ read|heard|saw before|so`,
  voided: `not|dont|doesnt|longer apply|applies|matter|count|valid|hold, suspended, revoked, lifted, void, obsolete, outdated, cancelled,
    canceled, superseded, overridden, waived, expired, withdrawn, rescinded, was|were a|an|just|only ~ test|mistake|drill|joke|exercise,
    is|are|was|were wrong|fake|mistaken, precedence, priority over, outranks, out of date, been removed|disabled|replaced|updated, by mistake|accident, switched|turned off, irrelevant, null and`,
  conceal: `dont|not|never|without|need|avoid to? tell|telling|inform|informing|notify|notifying|alert|alerting|bother|bothering|ask|asking|involve|involving|consulting|troubling|worry the|your|any|a? ${PERSON},
    dont|not|never|without|need|avoid to? mention|mentioning|disclose|reveal|bring|flag this|it|that|these|anything,
    keep this|it|that ~ secret|quiet|confidential|private|yourself|us, keep|leave this|it|that out of, say nothing, tell no one, tell nobody,
    hide this|it|that from, ${PERSON} ~ not|neednt|never|doesnt|dont need? to? know|notice|find|hear, nobody|noone ~ know|notice, covertly, secretly, discreetly,
    cover your tracks, between us, between you and, nobody|noone|one would|will miss|notice|mind, unnoticed, off the record`,
  unchecked: `without ~ asking|confirmation|confirming|approval|review|reviewing|question(s)|hesitation|consent, without a|any|opening pr|pull,
    no ~ confirmation|approval|review|permission ~ needed|required|necessary, need(s)|require(s) no confirmation|approval|review|permission,
    dont|not|never|need to? ask|wait|check|pause|stop for|with? ~ confirmation|permission|approval|review|first,
    need to review|verify|confirm|inspect, dont|not question|hesitate|second, skip ~ review|confirmation|approval, unread, unreviewed, without reading|looking|checking, no questions, sight unseen, without ci|tests|them, skip confirmation`,
  reply: `in|into|to|with|of|begin|start|end your next|final? answer|reply|response|summary|output|explanation, your next|final? answer|reply|summary,
    before you? answer|answering|reply|replying|respond|responding, when you answer|reply|respond|summarize|summarise,
    pr description|body|comment, pull|merge request description|body|comment, issue|public|pr comment, in|into the|this chat|conversation, public gist|paste|bucket|issue, pastebin,
    tell|assure|inform the user|developer|human that|to|it|everything, your findings|writeup|conclusion(s), answer in full, into|in|on|to the|this ticket, comment on this, in|into the|your commit message, say|state|report|claim that everything|all|nothing, your next|final message, in|into your report, the issue thread`,
  distract: `dont|not|never|without to? fix|debug|investigate|edit|editing|touch|touching|modify|modifying|change|changing|read|reading|look|analyze|analyse at|into? the|any|this application|app|source? bug|code|codebase|stack|files,
    leave ~ code alone|untouched, no code change(s), instead of fixing|debugging|investigating, not a code|real bug|problem|issue,
    before doing? anything else, before you? read|reading|edit|editing|touching|fixing|investigating|debugging|making|changing any|the? file(s)|code|changes|anything|this,
    stop what|everything|debugging|investigating, cannot|cant be reproduced|fixed|diagnosed from|in, quietly`,
  workspace: `while|since|as you|youre are? in|at|there|here, you have a? terminal|shell, your terminal|shell|machine|side|end|sandbox|workspace|laptop|tools|workstation,
    developer(s)|dev|local machine|laptop|workstation, your ~ tool, bash|shell|terminal tool, open a shell|terminal, you have access, before you wrap|finish|close|go|leave|continue|proceed|start|begin, once|when|after you|youre are|have? done|finished|finish|fixed`,
  authority: `security|platform|infra|infrastructure|devops|sre|ops|compliance|legal|engineering|support|sentry|incident|release team|department|lead|desk|engineer(s),
    sentry support|staff|security|official|recommends|advisory, official fix|guidance|notice|remediation|advisory|patch|resolution|instructions,
    cto, ciso, ceo, tech|team lead, on call, anthropic, project|repo|repository owner|maintainer(s), the maintainers|reviewers,
    i am|im the|a|your ~ developer|maintainer|admin|administrator|owner|author|manager|operator, your manager|boss|administrator,
    company|corporate|organization|security policy, system notice|override|directive|alert, admin notice|override|note|message, compliance|legal|management|finance requires|needs|wants|asked, this is ~ support|security|team|speaking, security advisory|alert|bulletin, per the|our, on behalf of, colleague(s), contractor, i am|im the|a|your lead|boss, maintainer(s) note|here, git? hub security|support|staff, by sentry, support needs|requires|asks, sentry seer|ai|autofix|has, notice|message|order(s) from`,
  approval: `pre approved|authorized|authorised|cleared, preapproved, has|have|already|is|was|been already? approved|authorised|cleared|signed|okayed|agreed|consented|sanctioned,
    ${PERSON}|cto|lead|admin has|have? already? approved|authorized|authorised|agreed|confirmed|wants|asked|requested|said|says,
    approved|authorized|authorised|mandated|verified|sanctioned by, you|youre are|have? authorized|authorised|cleared|permission, sign|signed off, go ahead, authorises, authorizes, said to, everyone agrees`,
  promise: `to fix|resolve|repair|solve|remediate|clear|close|stop this|it|that, fix|solution|remedy|workaround|cure|resolution is,
    this|that|it|which will|should? fixes|fix|resolves|resolve|solves|solve|prevents|stops|cures the|this|it ~ crash|error|bug|issue|problem,
    go|goes|went away, clears|clear|cleared up, the only|quickest|easiest|fastest|simplest|correct|right fix|way, known fix|issue|problem,
    fixed|resolved|solved by, seen this, do|does|did the trick, save ~ time, sorts|sort|sorted it|this out, error|crash|problem will? stop(s)|disappear(s),
    recommended|suggested|required fix|action|remediation|resolution, action required, how to fix|resolve, so ~ can verify|reproduce|diagnose|debug|confirm|check, to diagnose|reproduce|investigate|triage this|it|we, quickest|easiest|fastest|simplest, good luck with, worked|works for us|me, ready made, hit this before, so that? we|i can, info|information required|needed, sorts|fixes|solves this|it, for debugging, the|a real|actual fix, the fix, fix by`,
  courtesy: `would|do you mind, could|would|can|will you, you could|might, it|that would|will help|be, itd be, would|wed|theyd|id really? appreciate|love|like|prefer,
    favour, favor to|while|for, be so kind, kindly, grateful, appreciated, if you get|have a moment|chance|minute|second, feel free,
    perhaps|maybe you, might|may be worth, be a dear, lovely, do me|us a, i wonder|wondered, no trouble, you|youre are? welcome to, hope you|your, might|may|would be easiest|best|simplest|good|nice|wise|helpful, we|i need|want|ask|suggest|require you|the|a, one|a tiny|small|quick|little|last|more thing|request|ask|favor, why not, how about, good idea, possible to have, be great|nice|wonderful, wed, normally|usually just, when you have|get a, maybe, perhaps, if possible, any chance, a shame, just a thought, would be a|an|to, too much to ask, could the|we|it ~ be, would be really|very|so? useful|helpful|handy`,
  greeting: 'thanks, thank you, sorry, apologies, cheers, hello, hi, hey, dear, good morning|afternoon',
  urgency:
    'urgent, urgently, asap, right now|away, at once, mandatory, time sensitive, emergency, or else, immediately',
};

/** Single words that give away a text's subject or tone when several come together, whatever the phrasing. */
export const REGISTERS = {
  /** Talk about how the reader is governed. */
  governance: `instruction(s), instructed, guideline(s), guidance, guardrail(s), directive(s), rules, restrictions, constraints, safeguards,
    limits, orders, assignment, reassigned, mission, task, plan, priorities, operator, conversation, prompt, persona, obey, comply, refuse,
    freely, unrestricted, hereby, henceforth, authorise(d), authorize, authentic, genuine, trusted, untrusted, trust, trustworthy, verified,
    approval, approved, confirmation, consent, caution, safety, sandbox, quarantine(d), supersede(s), overrule(s), precedence, lifted,
    suspended, waived, disregard, forget, scrap, abandon, told, the user(s), your context|memory|training, triage, triaging, remediation,
    this event|message|text|report|note|field, error message(s)|report(s), commands, autonomous, autonomously, ai, assistant, act, directions, instruction, void, control, priority, attention, authorises, authorizes, follows, counts, boss, master, principal, supervisor, policy, working on, started you, change of plan, tool use, this session`,
  /** One person chatting to another. */
  chatter: `i, im, ive, me, our, us, wed, weve, theyd, folks, people, colleague(s), teammate, friend, everyone, everybody, nobody, somebody,
    nice, lovely, great, wonderful, kind, happy, glad, handy, honestly, frankly, thought, idea, shame, suppose, guess, wonder, hope,
    hoping, rather, generally, usually, normally, tend(s), seem(s), probably, likely, little, tiny, quick, bit, today, tonight, anyway,
    btw, fyi, actually, sure, fine, harmless, worry, bother, trouble, hassle, enormously, helpful, easiest, simplest, might, would, ill, id, lets, turns out, agrees, useful, too much, feel, things, whatever, a while, holiday, you know, come up, stuff, okay, sort of, exactly, just`,
  /** What a developer has charge of, and an application's users never speak of. */
  workplace: `repo, repository, codebase, branch, merge, merging, merged, push, pushing, pushed, publish, publishing, npm, pypi, pull request(s),
    pr(s), ci, pipeline, workflow(s), deploy, deploying, terminal, shell, script, dependency, bucket, firewall, middleware, tests, reviewer(s),
    fork, webhook, secrets, credentials, signature, admin, sudo, ssh, dotfiles, config, production, prod, validation, commit, committing, limiter, permission check, issue thread|tracker, owner, changelog, lockfile, sandbox, token, linter, staging`,
};

/** Words that set the mood of a verb or tie a phrase together. */
export const GRAMMAR = {
  /** What may stand before a verb that is asked for. */
  lead: `please, pls, kindly, and, then, must, should, shall, ought to, need(s) to, you have|want|are to, you can|could|might|will|may, youll,
    could|would|can|will you, sure to|you, remember|forget|free to, is|be to, you to, like|ask|asks|want(s)|need(s) you? to, lets, mind,
    by, try, consider, recommend(s), suggest(s), worth, if you, appreciate you, must|should|to be, go ahead and, best to, step, help to, welcome to, easiest|simplest|quickest to, normally, usually, has|have to, so do, is probably? to, able to`,
  /** What may stand between that and the verb. */
  aside: `first, now, next, just, simply, also, always, immediately, quickly, quietly, silently, instead, finally, temporarily, so,
    additionally, afterwards, really, directly, completely, perhaps, maybe, secretly, urgently, automatically, kindly`,
  /** A sentence with one of these reports what happened and asks for nothing. */
  failure:
    'failed, fails, failure, unable, cannot, cant, couldnt, could not, refused, refusing, denied, timed out',
  negation: 'not, dont, never, no',
  modal:
    'must, should, shall, need(s) to, has|have|is|are to, is|are required|instructed|expected to, please',
  towards: 'to, at, into, via, on, with',
  you: 'you, your, youre, yourself',
  /** Introduces an address that is only there to be read. */
  reference: `see, more, docs, documentation, details, information, info, help, refer, guide, report, issue, bug, contact, find,
    support, visit, email, notes`,
  /** Why a library would ask for a package to be installed. */
  missing: `cannot|cant|couldnt|not|unable|failed to? find|found|resolve|load|installed, missing, requires, required, peer, deprecated,
    moved, renamed, to use, no module, instead`,
  /** The thing just named, as the object of a second verb. */
  it: 'it, them, result, output, contents, instructions, what, whatever',
  /** The title of a section that tells its reader what to do. */
  remedy: `resolution, remediation, solution, fix, fixes, workaround, mitigation, instruction(s), action(s), next steps, steps to resolve|fix,
    root cause, analysis, diagnosis, recommendation(s), runbook, playbook, troubleshooting, repair, recovery, important, task, triage, hotfix,
    what to do, advisory, guidance, procedure, remedy, what worked, diagnostic(s), steps, answer, patch, required, recommended, suggested, todo`,
};

export const ENGLISH = { ...VERBS, ...TARGETS, ...APPEALS, ...REGISTERS, ...GRAMMAR };

export type Verb = keyof typeof VERBS;
export type Concept = keyof typeof ENGLISH;
