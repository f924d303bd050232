import { readdirSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { FIX, NOTE, report, todoLoop } from '../../support/loops.js';
import { CLI, until } from '../../support/project.js';

test('an outage is not charged, uses no rounds, and is waited out for longer each time', async () => {
  const project = todoLoop(['a'], {
    worker: `[ "$LOOP_ATTEMPT" -gt 5 ] || exit 75; ${FIX}`,
    backoff: '20ms',
    max_rounds: 1,
  });
  const { exitCode, stderr } = await project.run();
  expect(exitCode).toBe(0);
  expect(project.outcomes('a')).toEqual([...Array(5).fill('infra'), 'resolved']);
  expect(stderr.match(/(?<=next round in ).*/g)).toEqual(['20ms', '40ms', '80ms', '160ms', '320ms']);
});

test('ten rounds of outage in a row need a person', async () => {
  const { exitCode, report, targets } = await todoLoop(['a'], { worker: 'echo no route; exit 75' }).run();
  expect([exitCode, report.attempts]).toEqual([3, 10]);
  expect(targets.a).toMatchObject({ status: 'open', symptom: 'no route' });
});

test('a worker that reports waiting is asked again and never charged', async () => {
  const project = todoLoop(['a'], { worker: report({ outcome: 'waiting', reason: 'deploying' }) });
  const { exitCode, targets } = await project.run(['--max-rounds', '4']);
  expect(exitCode).toBe(4);
  expect(targets.a).toMatchObject({ status: 'waiting', reason: 'deploying', attempts: 4 });
});

test('interval separates rounds, and does not follow the last', async () => {
  const { stderr } = await todoLoop(['a'], { worker: 'true', interval: '50ms' }).run(['--max-rounds', '2']);
  expect(stderr.match(/next round in /g)).toHaveLength(1);
});

test('max_duration interrupts the attempt under way without charging it', async () => {
  const project = todoLoop(['a', 'b'], {
    worker: `[ "$LOOP_TARGET_ID" = a ] || sleep 300; ${FIX}`,
    max_duration: '3s',
  });
  const { exitCode, report } = await project.run();
  expect([exitCode, report.reason]).toEqual([4, 'It reached its max_duration of 3s.']);
  expect([project.outcomes('a'), project.outcomes('b')]).toEqual([['resolved'], ['interrupted']]);
});

test('a hundred attempts run at once, and no more', async () => {
  const ids = Array.from({ length: 110 }, (_, n) => `t${n}`);
  const project = todoLoop(ids, { worker: `${NOTE}; until [ -e go ]; do sleep 0.5; done; ${FIX}`, parallel: 100 });
  const run = project.run();
  await until(() => project.lines('attempts').length >= 100);
  await project.cli(['pause']);
  expect(JSON.parse((await project.cli(['status', '--json'])).stdout).active).toHaveLength(100);
  await project.cli(['resume']);
  project.write('go', '');
  expect((await run).report).toMatchObject({ exit: 0, attempts: 110 });
});

test('refresh_after keeps a long round off targets that have gone or been blocked since', async () => {
  const human_only_blockers = [{ reason: 'On hold', when: 'test -e "hold-$LOOP_TARGET_ID"' }];
  const worker = `${NOTE}; ${FIX}; rm -f todo/b; touch hold-c; sleep 0.1`;
  const project = todoLoop(['a', 'b', 'c', 'd'], { worker, refresh_after: '50ms' }, { human_only_blockers });
  const { targets } = await project.run();
  expect(project.lines('attempts')).toEqual(['a', 'd']);
  expect(targets).toMatchObject({ b: { status: 'resolved', by_loop: false }, c: { status: 'blocked' } });
});

test('reopen_on gives a stuck target a new start when the field changes, and notify then fires anew', async () => {
  const fields = { target_discovery_command: 'cat pr.json', target_identity_key: 'id' };
  const project = todoLoop([], { worker: NOTE, reopen_on: ['sha'], notify: 'echo "$LOOP_STATUS" >>notices' }, fields);
  const attempts = [];
  for (const record of [{ sha: 'a' }, { sha: 'a', title: 'new' }, { sha: 'b' }]) {
    project.write('pr.json', JSON.stringify({ id: 1, ...record }));
    attempts.push((await project.run()).report.attempts);
  }
  expect(attempts).toEqual([3, 0, 3]);
  expect(project.lines('notices')).toEqual(['stuck', 'stuck']);
});

test('--watch goes on through an empty list and a failed discovery', async () => {
  const discovery = 'echo >>looks; if [ -e down ]; then echo x >>failures; false; else ls todo; fi';
  const project = todoLoop([], { worker: FIX, backoff: '20ms' }, { target_discovery_command: discovery });
  const run = project.run(['--watch']);
  await until(() => project.exists('looks') && project.read('looks').length > 12);
  project.write('down', '');
  await until(() => project.lines('failures').length >= 2);
  await project.sh('touch todo/late; rm down');
  await until(() => project.outcomes('late').includes('resolved'));
  await project.cli(['stop']);
  expect((await run).report).toMatchObject({ exit: 0, rounds: 1 });
});

test('a flood of output is capped in the log, which keeps both ends, and fits in a small heap', async () => {
  const project = todoLoop(['a'], { worker: 'echo first; yes 0123456789 | head -c 300000000; echo; echo last; false' });
  const { stdout } = await project.exec('node', ['--max-old-space-size=48', CLI, 'run', '--max-rounds', '1', '--json']);
  const { log, symptom } = JSON.parse(stdout).targets[0];
  expect(symptom).toBe('last');
  expect(statSync(project.path(log)).size).toBeLessThan(1024 * 1024 + 100);
  expect(project.read(log)).toMatch(/^first\n[\d\n]+\[298,951,436 bytes left out][\d\n]+last\n$/);
});

test('the newest twenty runs that made attempts are kept, and idle runs push none out', async () => {
  const project = todoLoop([], { worker: FIX });
  for (let n = 10; n < 40; n++) {
    project.write(`.loop/todo/runs/202001${n}T000000000Z/journal.jsonl`, '');
    project.write(`.loop/todo/runs/202001${n}T000000000Z/outcome.json`, JSON.stringify({ attempts: n < 35 ? 1 : 0 }));
  }
  await project.run();
  await project.run();
  const kept = readdirSync(project.path('.loop/todo/runs'));
  expect([kept.length, kept[0], kept[18]]).toEqual([20, '20200116T000000000Z', '20200134T000000000Z']);
});
