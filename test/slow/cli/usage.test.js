import { expect, test } from 'vitest';
import { todoLoop } from '../../support/loops.js';
import { createProject, withCommandOnPath } from '../../support/project.js';
import { openShell } from '../../support/terminal.js';

const completions = async (project, ...words) =>
  (await project.cli(['__complete', '--', ...words])).stdout.split('\n').filter(Boolean);

test('every --help has an example', async () => {
  const project = createProject();
  const commands = (await completions(project, '')).filter((name) => name !== 'help');
  expect(commands).toEqual(expect.arrayContaining(['run', 'workflow', 'completion']));
  for (const words of [[], ['skill', 'install'], ...commands.map((name) => [name])]) {
    expect((await project.cli([...words, '--help'])).stdout, words.join(' ')).toMatch(/Examples?:\n.*create-loop/);
  }
});

test('completion knows commands, options, their values, loops and ids, and runs nothing', async () => {
  const project = todoLoop(['a b'], { worker: 'true', max_rounds: 1 });
  await project.run();
  project.configure({}, { target_discovery_command: 'touch discovered' });
  for (const [line, expected] of [
    ['rep', ['repeat', 'replan', 'report']],
    ['run --wr', ['--write-mode']],
    ['run --write-mode d', ['diagnostic_only']],
    ['run --agent c', ['claude', 'codex']],
    ['run --parallel 4 ', ['todo']],
    ['reset todo x ', ['a b']],
    ['skill i', ['install']],
    ['schema led', ['ledger-row']],
    ['--preset es', ['eslint']],
    ['--answers ', []],
  ]) {
    expect((await completions(project, ...line.split(' '))).sort(), line).toEqual(expected);
  }
  expect(project.exists('discovered')).toBe(false);
});

test.each([
  ['bash', ['--norc'], ''],
  ['zsh', ['-f'], 'autoload -U compinit; compinit -u; '],
])('Tab completes in %s, and quotes what it inserts', async (shell, flags, preamble) => {
  const project = withCommandOnPath(todoLoop(['a $(b)'], { worker: 'true', max_rounds: 1 }));
  await project.run();
  const terminal = await openShell(project, [shell, ...flags]);
  await terminal.type(`${preamble}eval "$(create-loop completion ${shell})"; echo READY$?`);
  await terminal.waitFor('READY0');
  await terminal.press('create-loop rese', 'Tab', 'Tab', 'Tab');
  await terminal.waitFor('create-loop reset todo a\\ \\$\\(b\\)');
  await terminal.press('C-u', 'create-loop validate loo', 'Tab');
  await terminal.waitFor('validate loops/');
});
