// Years of a team's releases, played against the rules that reopen issues. The simulation knows which release truly has
// which fix, and gives the rules only what the relay would have kept.
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { reachOf } from '../../../src/issues/status/reach.ts';
import { findReopening, judge, newFix } from '../../../src/issues/status/rules.ts';
import { arrivalsOf, DEPLOYS_READ } from '../../../src/releases/timeline.ts';

const RELEASES = 1000;
const PAIRS_KEPT = 1000;
const SOURCES_KEPT = 50;

/** What the relay stores of a project's releases. Each call takes a tick of its clock. */
function ledger(recordsDeploys) {
  const [releases, pairs, deploys] = [new Map(), new Map(), new Map()];
  let [now, timeline] = [0, null];

  function arrive({ version, position }, environment) {
    if (!releases.has(version)) releases.set(version, { id: ++now, version, position, live_at: null });
    if (environment === 'production') releases.get(version).live_at ??= now;
    timeline = null;
    return { id: ++now, at: now, release: version, environment };
  }

  return {
    tick: () => ++now,
    deploy(build, environment) {
      if (!recordsDeploys) return;
      const row = { by: 'deploy', ...arrive(build, environment) };
      Object.assign(releases.get(build.version), { registered: 1, deployed_at: now });
      deploys.set(environment, [row, ...(deploys.get(environment) ?? [])].slice(0, DEPLOYS_READ));
    },
    report(build, environment, sessions = 0) {
      const key = `${environment} ${build.version}`;
      const row = pairs.get(key) ?? { by: 'report', ...arrive(build, environment), sessions: 0, requests: 0 };
      row.sessions += sessions;
      pairs.delete(key);
      pairs.set(key, row);
      if (pairs.size > PAIRS_KEPT) pairs.delete(pairs.keys().next().value);
    },
    timeline() {
      if (timeline) return timeline;
      const [latest, reports] = [
        [...deploys.values()].flat().sort((a, b) => b.at - a.at),
        [...pairs.values()],
      ];
      timeline = {
        releases,
        deploys: latest,
        reports,
        arrivals: arrivalsOf(latest, reports),
        carriers: new Map(),
      };
      return timeline;
    },
  };
}

function simulate(seed, recordsDeploys) {
  const rolls = fc.sample(fc.noBias(fc.nat(9999)), { seed, numRuns: 30_011 });
  let rolled = 0;
  const roll = () => rolls[rolled++ % rolls.length] / 10_000;
  const pick = (list) => list[Math.floor(roll() * list.length)];

  const relay = ledger(recordsDeploys);
  const outcome = { hidden: [], falselyReopened: [], reopened: 0, stragglers: 0, longestHeld: 0 };
  /** Each bug is `open`, or resolved with a `fix`. `broken` says whether the main branch has it. */
  const bugs = Array.from({ length: 6 }, () => ({ scopes: new Map(), broken: true, attempt: 0, fix: null }));
  const shipped = [];
  let [minor, running] = [0, null];

  /** A build has the main branch's bugs and fixes as they are now. */
  const build = (version, position) => ({
    version,
    position,
    has: new Map(bugs.map((bug) => [bug, { broken: bug.broken, attempt: bug.attempt }])),
  });
  const hasFix = (release, bug) => release.has.get(bug).attempt === bug.attempt;
  const reach = (bug) => reachOf([...bug.scopes.values()]);
  const sideloaded = build('999.9.9', 1e9);

  function hit(bug, release, environment, source) {
    if (!release.has.get(bug).broken) return;
    relay.report(release, environment);
    const at = relay.tick();
    for (const name of ['', release.version]) {
      const key = `${environment} ${name}`;
      if (!bug.scopes.has(key))
        bug.scopes.set(key, { environment, release: name, events: 0, first_seen: at });
      bug.scopes.get(key).events++;
    }
    if (!bug.fix) return;

    const event = { release: release.version, environment, at };
    const story = `${bug.fix.kind} ${bug.fix.release}: ${source} ${release.version}, with ${running.version} running`;
    const isBack = source === 'running' && bug.fixShipped;
    // With no word from a token, a resolve without a release cannot tell an old client from what runs.
    const isStraggler =
      !isBack &&
      (source === 'preview' || (!hasFix(release, bug) && (recordsDeploys || bug.fix.kind !== 'plain')));
    if (!findReopening(relay.timeline(), bug.fix, reach(bug), [event], at)) {
      if (isBack) outcome.hidden.push(story);
      outcome.stragglers++;
      bug.late = [...bug.late, event].slice(-SOURCES_KEPT);
      return;
    }
    if (isStraggler) outcome.falselyReopened.push(story);
    outcome.reopened++;
    outcome.longestHeld = Math.max(outcome.longestHeld, minor - bug.resolvedIn);
    bug.fix = null;
  }

  function review(bug) {
    const [timeline, where] = [relay.timeline(), reach(bug)];
    const event = findReopening(timeline, bug.fix, where, bug.late, relay.tick());
    if (event) outcome.falselyReopened.push(`${bug.fix.kind}: ${event.release}, when it was judged again`);
    bug.fix = judge(timeline, bug.fix, where, bug.late);
  }

  function resolve(bug, release) {
    const fix = newFix(relay.timeline(), reach(bug), { release, pr: null, at: relay.tick() });
    Object.assign(bug, {
      fix,
      late: [],
      resolvedIn: minor,
      fixShipped: hasFix(running, bug),
      awaitsDeploy: false,
    });
  }

  function ship(release) {
    running = release;
    shipped.push(release);
    relay.deploy(release, 'production');
    relay.report(release, 'production', 100 + Math.floor(roll() * 900));
    for (const bug of bugs) {
      if (bug.awaitsDeploy && hasFix(release, bug)) resolve(bug, undefined);
      if (bug.fix && hasFix(release, bug)) bug.fixShipped = true;
      if (bug.fix && (bug.fix.release === 'next' || minor % 25 === 0)) review(bug);
      hit(bug, release, 'production', 'running');
    }
  }

  ship(build('5.0.0', 0));
  for (const bug of bugs) hit(bug, sideloaded, 'production', 'sideloaded');

  for (minor = 1; minor < RELEASES; minor++) {
    const version = `5.${minor}.0`;
    for (const [index, bug] of bugs.entries()) {
      if (!bug.fix && !bug.awaitsDeploy && roll() < 0.3) {
        Object.assign(bug, { attempt: bug.attempt + 1, broken: roll() < 0.2 });
        const release = pick(['next', version, undefined]);
        if (release) resolve(bug, release);
        else bug.awaitsDeploy = true;
      } else if (roll() < 0.1 / 2 ** index) bug.broken = true;
    }

    // Previews are built from branches that began some releases ago.
    const preview = { ...pick(shipped.slice(-5)), version: `branch-${minor}`, position: minor * 10 + 5 };
    relay.deploy(preview, 'preview');
    for (const bug of bugs) hit(bug, preview, 'preview', 'preview');
    if (roll() < 0.05)
      relay.report({ version: `${100 + minor}.0.0`, position: 1e6 + minor }, 'production', 1);

    const staged = build(version, minor * 10);
    relay.deploy(staged, 'staging');
    relay.report(staged, 'staging', 5);
    const previous = running;
    ship(staged);
    if (recordsDeploys && roll() < 0.04) ship(previous);

    // A hotfix branches from what runs, and is merged back.
    const urgent = bugs.find((bug) => !bug.fix && !bug.awaitsDeploy);
    if (urgent && running === staged && roll() < 0.1) {
      Object.assign(urgent, { attempt: urgent.attempt + 1, broken: false });
      const has = new Map(running.has).set(urgent, { attempt: urgent.attempt, broken: false });
      const hotfix = { version: `5.${minor}.1`, position: minor * 10 + 1, has };
      resolve(urgent, pick(['next', hotfix.version]));
      ship(hotfix);
    }

    const client = pick(roll() < 0.8 ? shipped.slice(-10) : shipped);
    const bug = pick(bugs);
    if (client !== running) hit(bug, client, 'production', 'old client');
    if (roll() < 0.05) hit(bug, sideloaded, 'production', 'sideloaded');
  }
  return outcome;
}

it.each([
  ['records its deploys', true],
  ['tells the relay nothing', false],
])('over a thousand releases of a team that %s, every status stays true', (_, recordsDeploys) => {
  const outcome = simulate(fc.readConfigureGlobal().seed ?? 1, recordsDeploys);
  expect(outcome).toMatchObject({ hidden: [], falselyReopened: [] });
  expect(outcome.reopened).toBeGreaterThan(100);
  expect(outcome.stragglers).toBeGreaterThan(200);
  expect(outcome.longestHeld).toBeGreaterThan(50);
});
