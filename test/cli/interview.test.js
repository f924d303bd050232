import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { ANSWERS, createProject, until } from '../support/project.js';
import { openTerminal } from '../support/terminal.js';

const JOBS = JSON.stringify([
  { line: 3, title: 'Same', number: 7 },
  { line: 9, title: 'Same', number: 8 },
]);

/** Waits until `question` is the open prompt: the last line that starts with `?`. */
const reach = (terminal, question) => terminal.waitFor(new RegExp(`^\\? [^\\n]*${question}(?![^]*^[?✔] )`, 'm'));

/** Each step is a question and its reply: text to type, or a list of keys to press. */
async function converse(terminal, ...steps) {
  for (const [question, reply] of steps) {
    await reach(terminal, question);
    await (Array.isArray(reply) ? terminal.press(...reply) : terminal.type(reply));
  }
}

const down = (times) => [...Array(times).fill('Down'), 'Enter'];
const specOf = (project, slug = 'todo') => parse(project.read(`loops/${slug}.loop.yaml`));

async function completing(open, files = {}) {
  const answers = Object.fromEntries(Object.entries(ANSWERS).filter(([field]) => !open.includes(field)));
  const project = createProject({ 'answers.json': JSON.stringify(answers), ...files });
  return { project, terminal: await openTerminal(project, ['--answers', 'answers.json']) };
}

async function finish(terminal) {
  await converse(terminal, ['Ready to draft', '']);
  expect(await terminal.exitCode()).toBe(0);
}

/** The replies, grouped by what is saved together. */
const WHOLE_INTERVIEW = [
  [['be called', 'Dead jobs']],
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
  const terminal = await openTerminal(project, [], { rows: 90 });
  await converse(terminal, ...WHOLE_INTERVIEW.flat());
  const screen = await reach(terminal, 'Ready to draft');
  expect(screen).toContain('It listed 2 JSON records');
  expect(screen).toContain('Not "line"');
  expect(screen).toMatch(/Defaults taken\n {2}loop_slug: dead-jobs/);
  expect(project.exists('loops')).toBe(false);

  await finish(terminal);
  expect(specOf(project, 'dead-jobs')).toMatchObject(WHOLE_SPEC);
  expect(readdirSync(join(project.home, '.local/state/create-loop/drafts'))).toEqual([]);
  const [, repeat] = /Repeat without prompts +create-loop (.*)/.exec(await terminal.screen());
  expect((await project.cli(repeat.trim().split(' '))).stdout.match(/^Unchanged/gm)).toHaveLength(3);
}, 60_000);

test('Ctrl-C at each question exits 130, writes nothing, and the next start carries on from there', async () => {
  const project = createProject({ 'jobs.json': JOBS });
  let terminal = await openTerminal(project);
  for (const [index, steps] of [...WHOLE_INTERVIEW, [['Ready to draft', '']]].entries()) {
    await converse(terminal, [steps[0][0], ['C-c']]);
    expect(await terminal.exitCode()).toBe(130);
    expect(await terminal.screen()).not.toMatch(/^\s+at |Error/m);
    expect(readdirSync(project.dir)).toEqual(['jobs.json']);

    terminal = await openTerminal(project);
    if (index > 0) await converse(terminal, ['Carry on with "Dead jobs"', '']);
    // A trial's output is not kept, so it is offered again where it is needed.
    if (steps[0][0] === 'names a target') await converse(terminal, ['Try the command', ''], ['Are those', '']);
    await converse(terminal, ...steps);
  }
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
    ['Is exit 1 normal', 'y'],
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
