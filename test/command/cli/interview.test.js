import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { converse, down, open, reach } from '../../support/conversation.js';
import { ANSWERS, createProject, until } from '../../support/project.js';

const JOBS = JSON.stringify([
  { line: 3, title: 'Same', number: 7 },
  { line: 9, title: 'Same', number: 8 },
]);

const specOf = (project, slug = 'todo') => parse(project.read(`loops/${slug}.loop.yaml`));

async function completing(missing, files = {}) {
  const answers = Object.fromEntries(Object.entries(ANSWERS).filter(([field]) => !missing.includes(field)));
  const project = createProject({ 'answers.json': JSON.stringify(answers), ...files });
  return { project, terminal: await open(project, ['--answers', 'answers.json']) };
}

async function finish(terminal, { hasWorker = false } = {}) {
  await converse(terminal, ['Ready to draft', '']);
  if (hasWorker) await converse(terminal, ['Run it now', '']);
  expect(await terminal.exitCode()).toBe(0);
}

/** The replies, grouped by what is saved together. */
const WHOLE_INTERVIEW = [
  [
    ['from a preset[^]*❯ Start from nothing', ''],
    ['be called', 'Dead jobs'],
  ],
  [['files be called', '']],
  [['nothing left to do', 'No job is dead.']],
  [['Why does', 'They pile up.']],
  [['watch', 'The queue']],
  [
    ['lists the targets', 'cat jobs.json'],
    ['Try the command', ''],
    ['Are those', ''],
  ],
  [['names a target', '']],
  [
    ['really done', 'Its invoice reached the customer'],
    ['Anything else', ''],
  ],
  [['left to a person', '']],
  [
    ['look first', 'Its log'],
    ['prints that', 'cat log'],
    ['Anything else', ''],
  ],
  [['give up', '']],
  [['local command', '']],
  [['change things', down(1)]],
  [['works on one target', './retry.sh']],
  [['really fixed', '']],
  [['be copied', 'jobs.json']],
  [['dry run of one', '']],
];

const WHOLE_SPEC = {
  loop_slug: 'dead-jobs',
  goal: 'No job is dead.',
  target_discovery_command: 'cat jobs.json',
  target_identity_key: 'number',
  success_criteria: ['Its invoice reached the customer'],
  human_only_blockers: [],
  evidence_sources: [{ name: 'Its log', command: 'cat log' }],
  fail_condition_rule: { threshold: 3, group_by: ['target', 'symptom'] },
  write_mode: 'worker_owned_writes',
  runtime: { worker: './retry.sh', mutable_state: ['jobs.json'] },
  sample: { count: 2 },
};

test('a whole interview writes a loop only after a yes, and prints a command that repeats it', async () => {
  const project = createProject({ 'jobs.json': JOBS });
  const terminal = await open(project, [], { rows: 90 });
  await converse(terminal, ...WHOLE_INTERVIEW.flat());
  const screen = await reach(terminal, 'Ready to draft');
  expect(screen).toContain('files be called? dead-jobs');
  expect(screen).toContain('No coding agent is on PATH');
  expect(screen).toContain('It listed 2 JSON records');
  expect(screen).toContain('Not "line"');
  expect(screen).toMatch(/Defaults taken\n {2}loop_slug: dead-jobs/);
  expect(project.exists('loops')).toBe(false);

  await finish(terminal, { hasWorker: true });
  expect(project.exists('.loop')).toBe(false);
  expect(specOf(project, 'dead-jobs')).toMatchObject(WHOLE_SPEC);
  expect(readdirSync(join(project.home, '.local/state/create-loop/drafts'))).toEqual([]);
  const [, repeat] = /Repeat without prompts +create-loop (.*)/.exec(await terminal.screen());
  expect((await project.cli(repeat.trim().split(' '))).stdout.match(/^Unchanged/gm)).toHaveLength(3);
}, 60_000);

test('Ctrl-C at each question exits 130, writes nothing, and the next start carries on from there', async () => {
  const project = createProject({ 'jobs.json': JOBS });
  let terminal = await open(project);
  for (const [index, steps] of [...WHOLE_INTERVIEW, [['Ready to draft', '']]].entries()) {
    await converse(terminal, [steps[0][0], ['C-c']]);
    expect(await terminal.exitCode()).toBe(130);
    expect(await terminal.screen()).not.toMatch(/^\s+at |Error/m);
    expect(readdirSync(project.dir)).toEqual(['jobs.json']);

    terminal = await open(project);
    if (index > 0) await converse(terminal, ['Carry on with "Dead jobs"', '']);
    // A trial's output is not kept, so it is offered again where it is needed.
    if (steps[0][0] === 'names a target') await converse(terminal, ['Try the command', ''], ['Are those', '']);
    await converse(terminal, ...steps);
  }
  await converse(terminal, ['Run it now', '']);
  expect(await terminal.exitCode()).toBe(0);
  expect(specOf(project, 'dead-jobs')).toMatchObject(WHOLE_SPEC);
}, 120_000);

test('Ctrl-C during a trial ends the command', async () => {
  const { project, terminal } = await completing(['target_discovery_command']);
  await converse(terminal, ['lists the targets', 'echo $BASHPID >pid; exec sleep 500'], ['Try the command', '']);
  const [pid] = await until(() => project.lines('pid').length && project.lines('pid'));
  await terminal.press('C-c');
  expect(await terminal.exitCode()).toBe(130);
  expect((await project.exec('ps', ['-o', 'stat=', '-p', pid])).stdout).not.toMatch(/[RS]/);
});

const PASTED = 'ls todo |\n\tsort |\n\n  uniq';
test.each([
  ['bracketed', (terminal) => terminal.paste(`${PASTED}\n`).then(() => terminal.type(''))],
  ['unbracketed', (terminal) => terminal.press('-l', `${PASTED.replaceAll('\n', '\r')}\r`)],
  ['CRLF', (terminal) => terminal.press('-l', `${PASTED}\n`.replaceAll('\n', '\r\n'))],
])('a paste of several lines (%s) is one answer, and does not run unasked', async (_kind, paste) => {
  const { project, terminal } = await completing(['target_discovery_command']);
  await reach(terminal, 'lists the targets');
  await paste(terminal);
  await converse(terminal, ['Try the command', down(1)]);
  await finish(terminal);
  expect(specOf(project).target_discovery_command).toBe(PASTED);
  expect(specOf(project)).not.toHaveProperty('sample');
});

test('a criterion that repeats the goal is challenged, and any field can be changed at the end', async () => {
  const { project, terminal } = await completing(['success_criteria']);
  await converse(terminal, ['really done', 'the to-do folder is empty']);
  await terminal.waitFor('only repeats the goal');
  await terminal.press('C-u');
  await converse(
    terminal,
    ['really done', 'Each file was archived'],
    ['Anything else', ''],
    ['Ready to draft', down(1)],
    ['Which field', down(3)],
    ['Why does', ' Daily.'],
  );
  await finish(terminal);
  expect(specOf(project)).toMatchObject({
    success_criteria: ['Each file was archived'],
    motivation: 'Files pile up there. Daily.',
  });
});

test('a trial learns the exit code and where the records are, and holds a typed key to them', async () => {
  const report = JSON.stringify({ data: { skipped: [], jobs: JSON.parse(JOBS) } });
  const { project, terminal } = await completing(['target_discovery_command', 'target_identity_key'], { report });
  await converse(
    terminal,
    ['lists the targets', 'cat report; exit 1'],
    ['Try the command', ''],
    ['Is exit 1 normal', ''],
    ['Which list', down(1)],
    ['Are those', ''],
    ['names a target[^]*Something else', down(1)],
    ['names a target[^]*e.g. number, or', 'numbr'],
  );
  await terminal.waitFor('Did you mean "number"?');
  await terminal.press('BSpace', 'e', 'r', 'Enter');
  await finish(terminal);
  expect(specOf(project)).toMatchObject({
    target_discovery_command: { run: 'cat report; exit 1', select: 'data.jobs', ok_exit_codes: [0, 1] },
    target_identity_key: 'number',
  });
});

test('files in the way are pointed out, and a no leaves them alone', async () => {
  const { project, terminal } = await completing(['goal'], { 'loops/todo.md': 'mine' });
  await converse(terminal, ['nothing left to do', 'Empty.']);
  await terminal.waitFor('These exist with other content: loops/todo.md');
  await converse(terminal, ['Ready to draft', down(2)]);
  expect(await terminal.exitCode()).toBe(0);
  expect(readdirSync(project.path('loops'))).toEqual(['todo.md']);
  expect(project.read('loops/todo.md')).toBe('mine');
});

/** Answers up to the write mode, which is the last question before who does the work. */
async function reachWorker(project, agents, discovery = 'ls') {
  const terminal = await open(project, [], { agents, rows: 120 });
  await converse(
    terminal,
    ...WHOLE_INTERVIEW.slice(0, 5).flat(),
    ['lists the targets', discovery],
    ['Try the command', down(1)],
    ['names a target', 'line'],
    ...WHOLE_INTERVIEW.slice(7, 13).flat(),
  );
  return terminal;
}

async function repository(files) {
  const project = createProject(files);
  await project.sh('git init -q && git add -A && git commit -qm start');
  return project;
}

const change = (field) => [
  ['Ready to draft', down(1)],
  ['Which field', ['-l', field]],
  [`Which field[^]*❯ ${field}`, ''],
];

test('only installed agents are offered; one in a repository gets a checkout and a setup, which can be changed', async () => {
  const project = await repository({ 'pnpm-lock.yaml': '' });
  project.write('uv.lock', 'not tracked');
  const terminal = await reachWorker(project, ['codex', 'pi']);
  expect(await reach(terminal, 'Who does')).toMatch(/work\?\n❯ codex\n {2}pi\n {2}A shell command\n {2}Decide later/);
  await converse(terminal, ['Who does', '']);
  expect(await reach(terminal, 'Where should it work')).toContain('prepared with: pnpm install --frozen-lockfile');
  await converse(
    terminal,
    ['Where should it work', ''],
    ['really fixed', ''],
    ...change('runtime.setup'),
    ['prepares a new', ' --silent'],
    ...change('runtime.agent'),
    ['Who does', down(1)],
  );
  await finish(terminal, { hasWorker: true });
  expect(specOf(project, 'dead-jobs').runtime).toEqual({
    agent: 'pi',
    isolation: 'worktree',
    setup: 'pnpm install --frozen-lockfile --silent',
  });
});

test('work on pull requests is proposed a scratch checkout, and a change of mind leaves nothing behind', async () => {
  const project = await repository({ 'uv.lock': '' });
  const terminal = await reachWorker(project, ['claude'], 'gh pr list --limit 500');
  await converse(terminal, ['Who does', ''], ['Where should it work', ''], ['really fixed', ''], ['not in yet', '']);
  expect(await reach(terminal, 'Ready to draft')).toMatch(/runtime.isolation +scratch\n +runtime.setup +uv sync/);
  await converse(
    terminal,
    ...change('runtime.agent'),
    ['Who does', down(1)],
    ['works on one target', './push.sh'],
    ...change('runtime.isolation'),
    ['Where should it work', down(1)],
  );
  await finish(terminal, { hasWorker: true });
  expect(specOf(project, 'dead-jobs').runtime).toEqual({ worker: './push.sh', isolation: 'none' });
});

test('outside a repository an agent works in place, and the choice can be put off', async () => {
  const project = createProject();
  const terminal = await reachWorker(project, ['opencode']);
  await converse(terminal, ['Who does', '']);
  expect(await reach(terminal, 'really fixed')).toContain('not a git repository');
  await converse(terminal, ['really fixed', ''], ...change('runtime.agent'), ['Who does', down(2)]);
  await finish(terminal);
  expect(specOf(project, 'dead-jobs')).not.toHaveProperty('runtime');
});
