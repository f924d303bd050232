import { appendFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FIX, isRunning } from '../../support/loops.js';
import { until } from '../../support/project.js';
import { committedLoop } from '../../support/repository.js';

const KILLS = Number(process.env.FAULT_KILLS ?? 10);
const SEED = Number(process.env.FAULT_SEED ?? 1);
const THRESHOLD = 2;

/** The change of a `good` target passes, and the others fail the gate that they are named for. No two changes are alike. */
const IDS = ['good1', 'check', 'good2', 'good3', 'proxy', 'good4', 'good5', 'good6'];
const WORKER = `
  sleep 300 & echo "start $LOOP_TARGET_ID $!" >>~/record
  sleep 0.0$((RANDOM % 5)); kill $!; wait
  ${FIX}; echo "$! $RANDOM" >>"by-$LOOP_TARGET_ID"`;
const gate = (name) => `
  sleep 300 & echo "gate ${name} $!" >>~/record; sleep 0.02; kill $!; wait
  test ! -e by-${name} && git rev-parse 'HEAD^{tree}' >>~/passed-${name}`;

const isGood = (id) => id.startsWith('good');

function journalOf(project) {
  const runs = project.exists('.loop/todo/runs') ? readdirSync(project.path('.loop/todo/runs')) : [];
  return runs
    .map((run) => `.loop/todo/runs/${run}/journal.jsonl`)
    .filter(project.exists)
    .flatMap((file) => project.read(file).split('\n').slice(0, -1))
    .map((line) => JSON.parse(line))
    .filter(({ type }) => type !== 'timed');
}

const queuedIn = (project) => journalOf(project).filter(({ type }) => type === 'queued');

/** The changes that workers made. One that is taken over after a kill is queued again, as another commit. */
function madeIn(project) {
  const [run] = readdirSync(project.path('.loop/todo/runs'));
  const takingOver = new Set();
  const made = [];
  for (const { type, attempt, ids, parents, id = ids?.[0] } of journalOf(project)) {
    if (type === 'attempt_started') {
      const log = project.lines(`.loop/todo/runs/${run}/logs/${attempt}.log`).join();
      takingOver[log.includes('is not made again') ? 'add' : 'delete'](id);
    }
    if (type !== 'queued') continue;
    if (!takingOver.delete(id)) made.push({ id, base: 'tip' });
    if (parents) made.findLast((change) => change.id === id).base = 'queue';
  }
  return made;
}

/** Runs a loop to its end. Each kill comes `ms` after the journal has grown by `events`, so a slow machine gets as far. */
async function runThroughKills(moments) {
  const project = await committedLoop(
    IDS,
    { worker: WORKER, parallel: 4, max_rounds: THRESHOLD, checks: [{ name: 'check', run: gate('check') }] },
    {
      fields: { local_proxy_command: gate('proxy'), fail_condition_rule: { threshold: THRESHOLD, group_by: 'target' } },
    },
  );
  for (let kills = 0; ; kills++) {
    const known = journalOf(project).length;
    const run = project.cli(['run', '--json']);
    const moment = moments[kills];
    if (moment) {
      // The first kill meets a queued change, which the seeded ones may all miss.
      const isDue = () => (kills === 0 ? queuedIn(project)[0] : journalOf(project).length >= known + moment.events);
      await until(() => run.exitCode !== null || isDue(), 120_000);
      if (kills > 0) await sleep(moment.ms);
      // A run that has ended is not resumed, and the next would be one with nothing to do.
      if (!journalOf(project).some(({ type }) => type === 'run_finished')) run.kill('SIGKILL');
    }
    const { signal, exitCode, stdout, stderr } = await run;
    if (!signal) {
      expect(exitCode, stderr).toBe(3);
      return { project, kills, targets: JSON.parse(stdout).targets };
    }
    appendFileSync(
      join(project.home, 'record'),
      queuedIn(project)
        .map(({ ids }) => `queued ${ids[0]}\n`)
        .join(''),
    );
  }
}

async function auditBranch(project, targets) {
  const commits = (await project.sh("git log --format='%H %T %s' | grep -v ' start$'"))
    .split('\n')
    .map((line) => line.split(' '));
  expect(commits.map((words) => words.at(-1)).sort(), 'each good change lands once').toEqual(IDS.filter(isGood));
  for (const [commit, tree, ...subject] of commits) {
    const id = subject.at(-1);
    expect(project.lines('../home/passed-check'), `${id} landed unchecked`).toContain(tree);
    expect(project.lines(`by-${id}`), `${id} was made twice`).toHaveLength(1);
    expect(targets.find((target) => target.id === id)).toMatchObject({ status: 'resolved', by_loop: true, commit });
  }
  expect(project.lines('../home/passed-proxy')).toContain(commits[0][1]);
  expect([project.exists('by-check'), project.exists('by-proxy'), await project.dirt()]).toEqual([false, false, '']);
  expect(
    await project.sh("git for-each-ref --format='%(refname)'; find .git -name '*.lock' -o -name 'create-loop*'"),
  ).toBe('refs/heads/main');
  return commits.length;
}

async function audit(project, targets) {
  const landed = await auditBranch(project, targets);
  const record = project.lines('../home/record').map((line) => line.split(' '));
  const made = madeIn(project);
  for (const id of IDS) {
    const verdicts = project.outcomes(id).filter((outcome) => outcome !== 'interrupted');
    expect([id, verdicts]).toEqual([id, isGood(id) ? ['resolved'] : Array(THRESHOLD).fill('failed')]);
    // A refusal does not count if the change was queued on one that did not land. It is then made again.
    const forVerdict = isGood(id) ? 'tip;|queue;' : '(queue;)*(tip;|queue;)';
    const bases = made.flatMap((change) => (change.id === id ? `${change.base};` : []));
    expect(bases.join(''), `${id} has one queued change for each verdict`).toMatch(
      new RegExp(`^(${forVerdict}){${verdicts.length}}$`),
    );
    const story = record.flatMap(([kind, other]) => (other === id ? kind : [])).join(' ');
    if (isGood(id)) expect(story, `${id} was made again after it was queued`).not.toMatch(/queued start/);
  }
  const failures = project.ledger().filter(({ outcome }) => outcome === 'failed');
  for (const { target, symptom } of failures)
    expect(symptom, 'only a gate may charge a target').toContain(target === 'proxy' ? 'the tests failed' : target);

  expect(record.filter(([, , pid]) => pid && isRunning(pid))).toEqual([]);
  await until(() => readdirSync(project.tmp).length === 0, 10_000).catch(() => {});
  expect(await project.sh('find "$TMPDIR" -mindepth 1 -maxdepth 2')).toBe('');
  const events = journalOf(project);
  return {
    landed,
    refused: failures.length,
    interrupted: project.ledger().filter(({ outcome }) => outcome === 'interrupted').length,
    takenFromQueue: queuedIn(project).length - made.length,
    killedWhileMovingBranch: events.filter(
      ({ type }, at) => type === 'run_resumed' && events[at - 1].type === 'landing',
    ).length,
  };
}

test(`${KILLS} kills at seeded moments land each good change once, and nothing else`, {
  timeout: 120_000 + KILLS * 10_000,
}, async () => {
  const moment = fc.record({
    events: fc.integer({ min: 1, max: 16 }),
    ms: fc.oneof(fc.constant(0), fc.integer({ min: 0, max: 300 })),
  });
  const moments = fc.sample(fc.noBias(moment), { seed: SEED, numRuns: KILLS * 20 });
  const totals = { kills: 0, landed: 0, refused: 0, interrupted: 0, takenFromQueue: 0, killedWhileMovingBranch: 0 };
  while (totals.kills < KILLS && moments.length > 0) {
    const { project, kills, targets } = await runThroughKills(moments.splice(0, Math.min(10, KILLS - totals.kills)));
    for (const [name, amount] of Object.entries({ kills, ...(await audit(project, targets)) })) totals[name] += amount;
  }
  expect(totals.kills).toBe(KILLS);
  expect(totals.takenFromQueue).toBeGreaterThan(0);
  if (process.env.FAULT_KILLS) console.log(totals);
});
