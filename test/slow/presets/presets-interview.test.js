import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { converse, down, open, reach } from '../../support/conversation.js';
import { scriptedClaude } from '../../support/fake-agent.js';
import { commitAll, nodeProject } from '../../support/node-project.js';
import { openTerminal } from '../../support/terminal.js';

const eslintProject = () =>
  nodeProject(['eslint'], {
    'eslint.config.js': "export default [{ rules: { 'no-var': 'error' } }];\n",
    'a.js': 'var a = 1;\nexport default a;\n',
  });

const specOf = (project) => parse(project.read('loops/eslint.loop.yaml'));

const draftWith = (worker = '') => [
  ['from a preset[^]*❯ eslint', ''],
  ['really done', ''],
  ['Who does', worker],
  ['Ready to draft', ''],
];

async function runToEnd(terminal, project) {
  await converse(terminal, ['Run it now', 'y']);
  expect(await terminal.exitCode()).toBe(0);
  expect(project.read('a.js')).toContain('let a');
  // Each answer leaves a line that starts with a tick and holds a question.
  expect((await terminal.screen('-S', '-')).match(/^✔ .*\?/gm)).toHaveLength(5);
}

test('with ESLint errors and no agent, five answers lead to a landed fix', async () => {
  const project = eslintProject();
  await commitAll(project);
  const terminal = await open(project, [], { columns: 80 });
  const firstScreen = /❯ eslint .*\n {2}Start from nothing\n( {2}[a-z-]+ {2}.*\n){7}/;
  expect(await reach(terminal, 'from a preset')).toMatch(firstScreen);
  await converse(terminal, ...draftWith());
  await runToEnd(terminal, project);
  expect(await project.sh('git log -1 --format=%s')).toBe('eslint: fix a.js');
  expect(specOf(project).success_criteria).toHaveLength(4);
  expect(project.read('loops/eslint.md')).toMatch(/the preset's guess.*A sample taken at .* held 1 target/s);
});

test("outside a repository the work is done in place, and a chosen agent takes what the preset's command leaves", async () => {
  const project = eslintProject();
  project.write('eslint.config.js', "export default [{ rules: { 'no-var': 'error', 'no-undef': 'error' } }];\n");
  project.write('a.js', 'var a = one;\nexport default a;\n');
  scriptedClaude(project, 'grep -q "let a" a.js && printf "let a = 1;\\nexport default a;\\n" >a.js');
  const terminal = await openTerminal(project);
  await converse(terminal, ...draftWith(down(1)));
  await runToEnd(terminal, project);
  expect(await terminal.screen('-S', '-')).toContain('not a git repository');
  expect(specOf(project).runtime).toMatchObject({
    workers: [{ batch: 'all' }, { agent: 'claude' }],
    isolation: 'none',
  });
});

test('a draft keeps its preset and criteria of your own; with uncommitted work it lands on a branch', async () => {
  const project = eslintProject();
  await commitAll(project);
  project.write('a.js', 'var mine;\n');
  let terminal = await open(project, ['--preset', 'eslint']);
  await converse(
    terminal,
    ['really done', down(2)],
    ['really done[^]*e.g. All', 'The bundle is unchanged'],
    ['Anything else', ''],
    ['Who does', ['C-c']],
  );
  expect(await terminal.exitCode()).toBe(130);

  terminal = await open(project);
  await converse(terminal, ['Carry on with "Clear ESLint errors"', ''], ...draftWith().slice(2), ['Run it now', 'n']);
  expect(await terminal.exitCode()).toBe(0);
  expect(specOf(project).runtime.land).toEqual({ to: 'branch' });
  expect(specOf(project).success_criteria).toEqual(['The bundle is unchanged']);
  expect(project.read('a.js')).toBe('var mine;\n');
});

test('choosing pattern asks for the text', async () => {
  const project = nodeProject([], { 'a.js': 'moment();\n' });
  await commitAll(project);
  const terminal = await open(project);
  await converse(terminal, ['from a preset', ['p', 'a']], ['from a preset[^]*❯ pattern', '']);
  await converse(
    terminal,
    ['Which text', ''],
    ['Which text[^]*not blank', 'moment('],
    ['really done', ''],
    ['Which command', ''],
  );
  expect(await reach(terminal, 'Ready to draft')).toContain('No file uses "moment(" any more.');
});
