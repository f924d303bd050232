import { expect, test } from 'vitest';
import { drop, findingsLoop } from '../../support/findings.js';
import { FIX, NOTE, todoLoop } from '../../support/loops.js';
import { CLI, until } from '../../support/project.js';
import { openShell, openTerminal } from '../../support/terminal.js';

test('held changes are read and answered while their round goes on, and leaving stops nothing', async () => {
  const worker = `[ "$LOOP_TARGET_ID" != src/c ] || until [ -e ~/go ]; do sleep 0.05; done; ${drop('x')}`;
  const project = await findingsLoop({ a: 'bad:x', b: 'bad:x', c: 'bad:x' }, { worker, approve: true });
  const run = project.run();
  const status = async () => JSON.parse((await project.cli(['status', '--json'])).stdout);
  await until(async () => (await status()).active.includes('src/c'));
  const terminal = await openTerminal(project, ['attach']);
  await terminal.waitFor(/> held +src\/a.*held +src\/b.*working +src\/c/s);

  await terminal.press('a');
  await terminal.waitFor(/-bad:x.*a approve/s);
  await terminal.paste('a');
  await terminal.press('q', 'r', 'Escape');
  await terminal.waitFor('a read and approve');
  expect(project.outcomes('src/a')).toEqual(['held']);
  await terminal.press('d');
  await terminal.waitFor('a approve');
  await terminal.press('a');
  await terminal.waitFor(/> held +src\/b.*approved +src\/a/s);
  await terminal.press('r');
  await terminal.paste('Not $(this)\nand quit');
  await terminal.press('Enter');
  await terminal.waitFor(/> rejected +src\/b/);
  expect(project.ledger().at(-1)).toMatchObject({ target: 'src/b', reason: 'Not $(this) and quit' });

  await terminal.press('q');
  expect(await terminal.exitCode()).toBe(0);
  expect((await terminal.screen()).trim()).toBe('todo is still running.');
  await project.sh('touch ~/go');
  expect((await run).targets['src/a'].status).toBe('resolved');
});

test('cancel ends one attempt, uncharged, and its steps start over; status names the step', async () => {
  const steps = [{ run: NOTE }, { id: 'wait', run: 'echo busy; until [ -e go ]; do sleep 0.05; done' }, { run: FIX }];
  const project = todoLoop(['a', 'b'], { steps, parallel: 2, max_attempts: 1 });
  const run = project.run();
  await until(async () => /working on a: wait\n.*b: wait/.test((await project.cli(['status'])).stdout));
  const terminal = await openTerminal(project, ['attach', 'todo']);
  await terminal.waitFor(/> working +a +\d+s +wait +busy/);
  await terminal.press('c', 'Enter');
  await terminal.waitFor(/working +b.*> worked +a +interrupted/s);
  project.write('go', '');
  expect((await run).exitCode).toBe(0);
  expect([project.outcomes('a'), project.outcomes('b')]).toEqual([['interrupted', 'resolved'], ['resolved']]);
  expect(project.lines('attempts').sort()).toEqual(['a', 'a', 'b']);
  await terminal.waitFor('Ended with exit 0');
});

test('a change at the gates is not cancelled, and a cancelled one never lands', async () => {
  const wait = 'until [ -e ~/go ]; do sleep 0.05; done';
  const worker = `${drop('x')}; [ "$LOOP_TARGET_ID" = src/a ] || ${wait}`;
  const checks = [{ name: 'slow', run: `${wait} #` }];
  const project = await findingsLoop({ a: 'bad:x', b: 'bad:x' }, { worker, checks, parallel: 2, max_rounds: 1 });
  const run = project.run();
  await until(async () => (await project.cli(['status'])).stdout.includes('src/a: landing'));
  const terminal = await openTerminal(project, ['attach']);
  await terminal.waitFor('> working');
  await terminal.press('c', 'Enter');
  await terminal.waitFor('at the gates');
  await terminal.press('j', 'c', 'Enter');
  await terminal.waitFor('interrupted');
  await project.sh('touch ~/go');
  await run;
  expect([project.outcomes('src/a'), project.outcomes('src/b')]).toEqual([['resolved'], ['interrupted']]);
  expect(project.read('src/b')).toContain('bad:x');
});

test("a finished run's log is shown, a reset goes to that run's ledger, and a signal restores the terminal", async () => {
  const project = todoLoop(['a'], { worker: 'echo no luck; exit 1', max_attempts: 1 });
  expect(await project.cli(['attach'])).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('not run yet') });
  await project.run(['--state-file', 'other.jsonl']);
  expect(await project.cli(['attach'])).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('a terminal') });

  const script = 'stty -g >before; sh -c \'echo $$ >pid; exec "$@"\' - "$@"; echo "exit $?"; stty -g >after';
  const terminal = await openShell(project, ['bash', '-c', script, '-', process.execPath, CLI, 'attach']);
  await terminal.waitFor(/> stuck +a/);
  await terminal.press('l');
  await terminal.waitFor('no luck');
  await terminal.press('s');
  await terminal.type('Try the other way');
  await terminal.waitFor(/> reset +a/);
  expect(project.lines('other.jsonl').at(-1)).toContain('Try the other way');

  process.kill(Number(project.read('pid')), 'SIGTERM');
  await terminal.exitCode();
  expect((await terminal.screen()).trim()).toBe('Interrupted.\nexit 143');
  expect(project.read('after')).toBe(project.read('before'));
});
