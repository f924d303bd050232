import { readdirSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { drop, findingsLoop } from '../../support/findings.js';
import { todoLoop } from '../../support/loops.js';
import { until } from '../../support/project.js';
import { openTerminal } from '../../support/terminal.js';

const env = { SHELL: '/bin/bash', USER: 'ada' };

async function takeOver(project, id = 'src/a') {
  const terminal = await openTerminal(project, ['takeover', 'todo', id], { env, columns: 200 });
  await terminal.waitFor('When you exit');
  return terminal;
}

test("a takeover opens with its target's failure, not with the fix of another", async () => {
  const worker = `[ "$LOOP_TARGET_ID" = src/b ] || { echo 'no such table'; exit 1; }; ${drop('x')}`;
  const project = await findingsLoop({ a: 'bad:x', b: 'bad:x' }, { worker });
  await project.run();
  const terminal = await takeOver(project);
  const screen = await terminal.screen();
  expect(screen).toContain('no such table');
  expect(screen).not.toContain('src/b');
  await terminal.type('exit');
  await terminal.exitCode();
});

test('a person mends a refused change through the same gates, is credited, and needs no approval', async () => {
  const worker = `${drop('x')}; echo crash >>src/a`;
  const project = await findingsLoop({ a: 'bad:x' }, { worker, approve: true, timeout: '2s' });
  expect((await project.run()).targets['src/a'].status).toBe('stuck');

  const first = await takeOver(project);
  await first.waitFor('The last change is applied');
  await first.type('echo started; sleep 100');
  await first.waitFor(/^started/m);
  await first.press('C-c');
  await first.type('echo mine >>src/a; create-loop verify; exit');
  expect(await first.exitCode()).toBe(3);
  const screen = await first.screen();
  expect(screen).toContain('FAILED');
  expect(project.read(/kept in (\S+),/.exec(screen)[1])).toContain('+mine');
  expect(await project.subjects()).toEqual([]);

  rmSync(project.path('.loop/todo/runs'), { recursive: true });
  const second = await takeOver(project);
  expect(await second.screen()).not.toContain('newer change');
  await second.type('sed -i /crash/d src/a; false; exit');
  expect(await second.exitCode()).toBe(0);
  expect(await second.screen()).toContain('Fixed by ada: src/a');
  expect(project.read('src/a')).toBe('// a\nmine\n');
  expect((await project.exec('git', ['log', '-1'])).stdout).toContain('Loop-Person: ada');
  expect(project.ledger().slice(1)).toMatchObject([
    { outcome: 'failed', by_person: 'ada' },
    { outcome: 'resolved', by_person: 'ada', by_loop: false },
  ]);
});

test('looking leaves a held change held, and work outlives a closed terminal and kill -9', async () => {
  const project = await findingsLoop({ a: 'bad:x' }, { worker: drop('x'), approve: true });
  await project.run();
  const looking = await takeOver(project);
  await looking.type('git checkout -q .; exit');
  expect(await looking.exitCode()).toBe(3);
  expect(await looking.screen()).toContain('Held for approval');

  const closed = await takeOver(project);
  await closed.type('echo one >>src/a; tmux kill-server');
  await until(async () => (await project.cli(['status', 'todo'])).stdout.includes('cut short'));
  expect(await project.subjects()).toEqual([]);

  const killed = await takeOver(project);
  await killed.type('echo two >notes; until [ -e ~/saved ]; do sleep 0.1; done; kill -9 $PPID; exit');
  const draft = `.loop/todo/held/${readdirSync(project.path('.loop/todo/held')).find((name) => /^draft/.test(name))}`;
  await until(() => project.read(draft).includes('+two'));
  await project.sh('touch ~/saved');
  expect(await killed.exitCode()).toBe(137);

  // A run does not take an unfinished takeover for its own.
  expect((await project.run()).report).toMatchObject({ exit: 3, attempts: 0 });
  const last = await takeOver(project);
  await last.type('grep -q two notes && rm notes; exit');
  expect(await last.exitCode()).toBe(0);
  expect(project.read('src/a')).toBe('// a\none\n');
  expect(project.exists(draft)).toBe(false);
});

test('without isolation a person works in the project, and a wrong id or a pipe is refused', async () => {
  const project = todoLoop(['alpha']);
  expect(await project.cli(['takeover', 'todo', 'alpha'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('needs a terminal'),
  });
  const wrong = await openTerminal(project, ['takeover', 'todo', 'alpah']);
  expect(await wrong.exitCode()).toBe(2);
  expect(await wrong.screen()).toContain('Discovery does not list "alpah". Did you mean');

  const terminal = await takeOver(project, 'alpha');
  await terminal.type('rm todo/alpha; exit');
  expect(await terminal.exitCode()).toBe(0);
  expect(project.ledger()).toMatchObject([{ outcome: 'resolved', by_person: 'ada' }]);
});
