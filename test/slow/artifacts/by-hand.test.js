import { expect, test } from 'vitest';
import { findingsLoop } from '../../support/findings.js';
import { createProject, withCommandOnPath } from '../../support/project.js';
import { openShell } from '../../support/terminal.js';

/** The commands of the doc's "By hand", in order, with their placeholders filled in. */
function stepsOf(project, id, fix = '') {
  const procedure = project.read('loops/todo.md').split(/^### By hand$|^## Exit conditions$/m)[1];
  const spans = [...procedure.matchAll(/`([^`]+)`/g)].map(([, span]) => span.replace('ID', id).replace('COMMAND', fix));
  const [list, flag, ...fixes] = spans;
  return { list, read: `${list} ${flag}`, fixes };
}

const outcomes = (project) => project.ledger().map(({ target, outcome }) => `${target} ${outcome}`);

test('a person lands one fix in a terminal and one without, and the driver shows what is left', async () => {
  const project = withCommandOnPath(await findingsLoop({ a: 'bad:x', b: 'bad:x', c: 'bad:x' }, { worker: 'false' }));
  await project.cli(['render', '--force'], { reject: true });
  await project.sh('git add -A && git commit -qm doc');
  const { list, read, fixes } = stepsOf(project, 'src/a');
  expect(await project.sh(read)).toMatch(/Targets: 3.*Target src\/a: open/s);

  const terminal = await openShell(project, ['bash', '-c', fixes[0]], { env: { SHELL: '/bin/bash' }, columns: 200 });
  await terminal.waitFor('When you exit');
  await terminal.type('sed -i s/bad:x/good/ src/a; exit');
  expect(await terminal.exitCode()).toBe(0);
  await project.sh(stepsOf(project, 'src/b', 'sed -i s/bad:x/good/ src/b').fixes[1]);

  expect(outcomes(project)).toEqual(['src/a resolved', 'src/b resolved']);
  expect(await project.sh(list)).toMatch(/Targets: 1.*\n +open +src\/c/);
});

test('with scratch, the fix is made in a clone that can push', async () => {
  const project = withCommandOnPath(createProject({ 'todo/a': '' }));
  const target_discovery_command = 'git -C ~/remote ls-tree --name-only main todo/';
  await project.generate({ target_discovery_command, runtime: { isolation: 'scratch', guards: [] } });
  await project.sh('git init -q --bare ~/remote; git init -q; git remote add origin ~/remote');
  await project.sh('git add -A; git commit -qm a; git push -q origin main');
  const fix = 'git rm -q todo/a && git commit -qm fix && git push -q origin HEAD:main';
  await project.sh(stepsOf(project, 'todo/a', fix).fixes[0]);
  expect([outcomes(project), project.exists('todo/a')]).toEqual([['todo/a resolved'], true]);
});

test('following a read-only doc changes nothing', async () => {
  const project = createProject({ 'todo/a': '' });
  await project.generate({ write_mode: 'diagnostic_only' });
  const { read, fixes } = stepsOf(project, 'a');
  expect(await project.sh(read)).toContain('Target a: open');
  expect([fixes, await project.sh('ls -A')]).toEqual([[], 'loops\ntodo']);
});
