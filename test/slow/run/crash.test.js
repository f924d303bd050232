import { appendFileSync, readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FIX, isRunning, NOTE, report, todoLoop } from '../../support/loops.js';
import { CLI, until } from '../../support/project.js';

const KILLS = Number(process.env.FAULT_KILLS ?? 25);
const SEED = Number(process.env.FAULT_SEED ?? 1);

test('after kill -9 the same round carries on: finished attempts are judged, the one under way is interrupted', async () => {
  const worker = `${NOTE}; case $LOOP_TARGET_ID in a) ${FIX};; b) echo no; false;; c) [ -e again ] || sleep 300; ${FIX};; d) ${FIX};; esac`;
  const project = todoLoop(['a', 'b', 'c', 'd'], { worker, max_rounds: 1 });
  const first = project.cli(['run']);
  await until(() => project.lines('attempts').includes('c'));
  first.kill('SIGKILL');
  await first;
  expect((await project.cli(['status'])).stdout).toContain('cut short');

  project.write('again', '');
  const { exitCode, report } = await project.run();
  expect([exitCode, report.rounds, project.lines('attempts')]).toEqual([4, 1, ['a', 'b', 'c', 'c', 'd']]);
  expect(['a', 'b', 'c'].map(project.outcomes)).toEqual([['resolved'], ['failed'], ['interrupted', 'resolved']]);
  expect(project.lines('.audit/todo.tsv')).toHaveLength(2);
  expect(readdirSync(project.tmp)).toEqual([]);
});

test('an attempt that ends just after the run has died keeps its result', async () => {
  const project = todoLoop(['a'], {
    worker: `${NOTE}; ${report({ outcome: 'blocked', reason: 'why' })}; kill -9 $PPID`,
  });
  await project.cli(['run']);
  expect((await project.run()).targets.a).toMatchObject({ status: 'blocked', reason: 'why' });
  expect(project.lines('attempts')).toEqual(['a']);
});

test('so does the last line of one that fails then', async () => {
  const project = todoLoop(['a'], { worker: 'kill -9 $PPID; echo last words; exit 1', max_rounds: 1 });
  await project.cli(['run']);
  expect((await project.run()).targets.a).toMatchObject({ symptom: 'last words', attempts: 1 });
});

test("a new run waits for a dead run's stubborn worker before it starts its own", async () => {
  const worker = `if [ -e pid ]; then ps -o stat= -p "$(cat pid)" | grep -v Z >overlap; ${FIX}; else trap '' TERM; sleep 300 & echo $! >pid; kill -9 $PPID; wait; fi`;
  const project = todoLoop(['a'], { worker });
  await project.cli(['run']);
  expect([(await project.run()).exitCode, project.read('overlap')]).toEqual([0, '']);
});

test('an unwritable ledger stops the run before any work', async () => {
  const project = todoLoop(['a'], { worker: NOTE, state_file: 'todo/a/ledger.jsonl' });
  const { exitCode, stderr } = await project.run();
  expect([exitCode, project.exists('attempts')]).toEqual([1, false]);
  expect(stderr).toMatch(/Cannot write .*ledger\.jsonl.*\n {2}Make it a file that you may write to/);
});

test('a full disk stops the run, and nothing is lost once there is room', async () => {
  const ids = Array.from({ length: 60 }, (_, n) => `t${n}`);
  const project = todoLoop(ids, { worker: `${NOTE}; false` }, { fail_condition_rule: { threshold: 1 } });
  // A limit on file size fails a write partway, as a full disk does, and needs no mount.
  const { exitCode, stderr } = await project.exec('bash', ['-c', 'ulimit -f 4; exec "$@"', '-', 'node', CLI, 'run']);
  expect(stderr).toMatch(/Cannot write .*journal\.jsonl.*\n {2}Free some space/);
  expect(exitCode).toBe(1);
  const done = project.lines('attempts').length;
  expect(done).toBeLessThan(30);

  expect((await project.run()).exitCode).toBe(3);
  expect(project.ledger().filter(({ outcome }) => outcome === 'failed')).toHaveLength(60);
  // The attempt whose end could not be written is the only one that may run twice.
  expect(project.lines('attempts').length).toBeLessThanOrEqual(61);
});

/** Each worker keeps its own record. A `good` target is fixed at once; a `bad` one always fails. */
const RECORDING_WORKER = `
  sleep 300 & echo "start $LOOP_TARGET_ID $!" >>record
  sleep 0.0$((RANDOM % 5)); [ $((RANDOM % 6)) != 0 ] || sleep 0.3; kill $!; wait
  case $LOOP_TARGET_ID in good*) ${FIX};; esac
  echo "end $LOOP_TARGET_ID" >>record; echo broken; exit 1`;

/** Checks the ledger against the workers' record. An end between a kill and the next start of a run may count or not. */
function audit(project, ids) {
  const record = project.lines('record').map((line) => line.split(' '));
  const ends = { certain: [], all: [] };
  let isDead = false;
  for (const [kind, id] of record) {
    if (kind === 'kill' || kind === 'alive') isDead = kind === 'kill';
    if (kind === 'end') ends.all.push(id);
    if (kind === 'end' && !isDead) ends.certain.push(id);
  }
  for (const id of ids) {
    const verdicts = project.outcomes(id).filter((outcome) => outcome !== 'interrupted');
    const times = (list) => list.filter((other) => other === id).length;
    expect([id, verdicts]).toEqual([id, id.startsWith('bad') ? ['failed', 'failed', 'failed'] : ['resolved']]);
    expect(times(ends.certain), `${id} ran again after it had finished`).toBeLessThanOrEqual(verdicts.length);
    if (id.startsWith('bad'))
      expect(times(ends.all), `${id} was charged for an interruption`).toBeGreaterThanOrEqual(3);
  }
  expect(record.filter(([kind, , pid]) => kind === 'start' && isRunning(pid))).toEqual([]);
  const rows = project.ledger();
  const interrupted = rows.filter(({ outcome }) => outcome === 'interrupted').length;
  return {
    judged: rows.length - interrupted,
    ended: ends.all.length,
    endedAfterKill: ends.all.length - ends.certain.length,
    interrupted,
    lostLastLine: rows.filter(({ symptom }) => symptom === 'exit 1').length,
  };
}

/** Runs a loop to its end. Each kill comes `ms` after `starts` more workers have started, so a slow machine gets as far. */
async function runThroughKills(moments) {
  const ids = Array.from({ length: 24 }, (_, n) => `${n % 2 ? 'good' : 'bad'}${n}`);
  const project = todoLoop(
    ids,
    { worker: RECORDING_WORKER, parallel: 4, max_rounds: 3 },
    { fail_condition_rule: { threshold: 3, group_by: 'target' } },
  );
  let kills = 0;
  let ledger = '';
  const started = () => project.lines('record').filter((line) => line.startsWith('start')).length;
  for (;;) {
    const known = started();
    const run = project.cli(['run']);
    const moment = moments.pop();
    // Moments count from the first output, so that kills fall in the run and not in Node's start-up.
    run.stdout.once('data', async () => {
      appendFileSync(project.path('record'), 'alive\n');
      if (!moment) return;
      await until(() => run.exitCode !== null || started() >= known + moment.starts, 120_000);
      await sleep(moment.ms);
      if (run.exitCode !== null) return;
      appendFileSync(project.path('record'), 'kill\n');
      run.kill('SIGKILL');
    });
    const { signal, exitCode, all } = await run;
    const now = project.exists('.loop/todo/ledger.jsonl')
      ? readFileSync(project.path('.loop/todo/ledger.jsonl'), 'utf8')
      : '';
    expect(now.startsWith(ledger)).toBe(true);
    ledger = now;
    if (!signal) {
      expect(exitCode, all).toBe(3);
      return { project, ids, kills };
    }
    kills++;
  }
}

test(`${KILLS} kills at seeded moments lose nothing, repeat nothing and leave no orphan`, {
  timeout: 120_000 + KILLS * 10_000,
}, async () => {
  const moment = fc.record({ starts: fc.nat(2), ms: fc.oneof(fc.constant(0), fc.nat(300)) });
  const moments = fc.sample(fc.noBias(moment), { seed: SEED, numRuns: KILLS * 10 });
  const totals = { kills: 0, judged: 0, ended: 0, endedAfterKill: 0, interrupted: 0, lostLastLine: 0 };
  while (totals.kills < KILLS && moments.length > 0) {
    const { project, ids, kills } = await runThroughKills(moments.splice(0, Math.min(20, KILLS - totals.kills)));
    for (const [name, amount] of Object.entries({ kills, ...audit(project, ids) })) totals[name] += amount;
  }
  expect(totals.kills).toBe(KILLS);
  expect(totals.interrupted).toBeGreaterThan(0);
  if (process.env.FAULT_KILLS) console.log(totals);
});
