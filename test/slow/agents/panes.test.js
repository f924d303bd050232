import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { todoLoop } from '../../support/loops.js';
import { until } from '../../support/project.js';

/** A loop whose interactive `pi` is this script. */
function paneLoop(ids, script, runtime = {}) {
  const project = todoLoop(ids, { agent: { name: 'pi', interactive: true, max_turns: 3 }, ...runtime });
  const bin = join(project.home, 'bin');
  mkdirSync(bin, { recursive: true });
  writeFileSync(join(bin, 'pi'), `#!/bin/bash\n${script}\n`, { mode: 0o755 });
  project.env.PATH = bin + delimiter + project.env.PATH;
  return project;
}

const isAlive = async (project, pid) => /^[^Z]/.test((await project.exec('ps', ['-o', 'stat=', '-p', pid])).stdout);

test('an attempt ends when its agent submits, quits or times out, and its screen is the log', async () => {
  const hostile = '#(touch pwned) $(touch pwned);';
  const script = `[ -t 0 ] && [ -z "$TMUX" ] || exit 9
case $LOOP_TARGET_ID in
  quits) echo "the key is $API_TOKEN"; exit 7 ;;
  hangs) ;;
  *) rm "todo/$LOOP_TARGET_ID"; create-loop submit ;;
esac
sleep 600`;
  const project = paneLoop([hostile, 'quits'], script, { parallel: 2, max_rounds: 1 });
  project.env.API_TOKEN = 'Abc123-def456';
  const { all } = await project.cli(['run', 'todo']);
  expect(all).toContain('pi is interactive, so max_turns does not limit it');
  expect(Object.fromEntries(project.ledger().map((row) => [row.target, row.symptom ?? row.outcome]))).toEqual({
    [hostile]: 'resolved',
    quits: 'the agent exited 7',
  });
  expect((await project.cli(['logs', 'todo', 'quits'])).stdout).toContain('the key is [secret]');
  expect(project.exists('pwned')).toBe(false);

  const slow = paneLoop(['hangs'], script, { timeout: '500ms', max_rounds: 1 });
  await slow.cli(['run', 'todo']);
  expect(slow.ledger()).toMatchObject([{ outcome: 'failed', symptom: 'timeout' }]);
});

test('kill -9 leaves neither the agent nor the tmux server', async () => {
  const script = 'trap "" HUP; echo $$ $(ps -o ppid= -p $PPID) >~/pids.tmp; mv ~/pids.tmp ~/pids; sleep 600';
  const project = paneLoop(['a'], script);
  const run = project.cli(['run', 'todo']);
  await until(() => project.exists('../home/pids'));
  const pids = readFileSync(join(project.home, 'pids'), 'utf8').trim().split(' ');
  expect((await project.exec('ps', ['-o', 'comm=', '-p', pids[1]])).stdout).toContain('tmux');
  run.kill('SIGKILL');
  await run;
  for (const pid of pids) await until(async () => !(await isAlive(project, pid)));
});

test('without tmux, with --temporal, or outside a pane, it exits 2 and says what to do', async () => {
  const project = paneLoop(['a'], '');
  const refused = (text) => ({ exitCode: 2, stderr: expect.stringMatching(text) });
  expect(await project.cli(['run', 'todo', '--temporal', '127.0.0.1:1'])).toMatchObject(
    refused(/run the loop locally/),
  );
  expect(await project.cli(['submit'])).toMatchObject(refused(/ends by exiting/));
  const bin = join(project.home, 'bin');
  symlinkSync(await project.sh('command -v git'), join(bin, 'git'));
  expect(await project.cli(['run', 'todo'], { env: { PATH: bin } })).toMatchObject(refused(/install tmux/));
  expect(project.exists('.loop')).toBe(false);
});
