import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { labelOf } from '../../../src/author/interview/plain-words.ts';
import { FIELD_NAMES } from '../../../src/spec/schema.ts';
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
    ['lists the targets', 'cat jobs.json'],
  ],
  [['Is that right', '']],
  [['really done', ['-l', '--', '- Its invoice reached the customer\r- It was sent once\r']]],
  [['do with a target', down(1)]],
  [['works on one target', './retry.sh']],
  [['left to a person', '']],
  [['read first', '']],
  [['during an outage', '']],
  [['checks your success', '']],
];

const WHOLE_SPEC = {
  loop_name: 'Clear jobs.json',
  loop_slug: 'clear-jobs-json',
  goal: 'Nothing from jobs.json is left to do.',
  motivation: expect.stringContaining('2 targets'),
  target_scope: 'The items listed by: cat jobs.json',
  target_discovery_command: 'cat jobs.json',
  target_identity_key: 'number',
  success_criteria: ['Its invoice reached the customer', 'It was sent once'],
  human_only_blockers: [],
  evidence_sources: [],
  fail_condition_rule: { threshold: 3, group_by: ['target', 'symptom'] },
  local_proxy_command: 'none',
  write_mode: 'worker_owned_writes',
  runtime: { worker: './retry.sh', safe_to_repeat: true },
  sample: { count: 2 },
};

test('a whole interview writes a loop only after a yes, and prints a command that repeats it', async () => {
  const project = createProject({ 'jobs.json': JOBS });
  const terminal = await open(project, [], { rows: 120 });
  await converse(terminal, ...WHOLE_INTERVIEW.flat());
  const screen = await reach(terminal, 'Ready to draft');
  expect(screen).toContain('It listed 2 JSON records');
  for (const field of FIELD_NAMES) expect(screen.split('Summary')[1]).toContain(`\n  ${labelOf(field)}  `);
  expect(screen).toMatch(/Its invoice reached the customer\n +checked by nothing/);
  expect(screen).toMatch(/Defaults taken\n {2}Left to a person: none/);
  expect(project.exists('loops')).toBe(false);

  await finish(terminal, { hasWorker: true });
  expect(await terminal.screen()).toMatch(/It lists 2 targets\.\n✔ Run it now/);
  expect(project.exists('.loop')).toBe(false);
  expect(specOf(project, 'clear-jobs-json')).toMatchObject(WHOLE_SPEC);
  expect(readdirSync(join(project.home, '.local/state/create-loop/drafts'))).toEqual([]);
  const [, repeat] = /Repeat without prompts +create-loop (.*)/.exec(await terminal.screen());
  expect((await project.cli(repeat.trim().split(' '))).stdout.match(/^Unchanged/gm)).toHaveLength(3);
}, 60_000);

test('a command that prints a number is run until its noise is known, and the loop gets a direction, a goal and tests', async () => {
  const project = createProject({ Makefile: 'test:\n\ttrue\n' });
  await project.sh('git init -q && git add -A && git commit -qm start');
  const terminal = await open(project, [], { rows: 150, columns: 140 });
  await converse(
    terminal,
    ['from a preset[^]*❯ Start from nothing', ''],
    ['lists the targets', 'echo size 100.$RANDOM'],
    ['numbers to improve', ''],
    ['Which way should size go', ''],
    ['What is its goal', '80'],
    ['Is that right', ''],
    ['really done', ['-l', '--', 'It is smaller\r']],
    ['Who does the work', ''],
    ['works on one target', ''],
  );
  expect(await reach(terminal, 'Ready to draft')).toMatch(
    /size is 10[\d.]+, give or take [\d.]+%, so 10 samples can find/,
  );
  await finish(terminal);
  expect(specOf(project, 'improve-size')).toMatchObject({
    target_discovery_command: { run: 'echo size 100.$RANDOM', format: 'metrics' },
    target_identity_key: 'name',
    local_proxy_command: 'make test',
    runtime: { improve: { direction: 'lower', goal: 80 } },
  });
});

test('Ctrl-C at each question exits 130, writes nothing, and the next start carries on from there', async () => {
  const project = createProject({ 'jobs.json': JOBS });
  let terminal = await open(project);
  for (const [index, steps] of [...WHOLE_INTERVIEW, [['Ready to draft', '']]].entries()) {
    await converse(terminal, [steps[0][0], ['C-c']]);
    expect(await terminal.exitCode()).toBe(130);
    expect(await terminal.screen()).not.toMatch(/^\s+at |Error/m);
    expect(readdirSync(project.dir)).toEqual(['jobs.json']);

    terminal = await open(project);
    if (index > 0) await converse(terminal, ['Carry on with "(cat|Clear) jobs.json"', '']);
    // A trial's output is not kept, so it is offered again where it is needed.
    if (steps[0][0] === 'Is that right') await converse(terminal, ['Try the command', '']);
    await converse(terminal, ...steps);
  }
  await converse(terminal, ['Run it now', ['C-c']]);
  expect(await terminal.exitCode()).toBe(130);
  expect(specOf(project, 'clear-jobs-json')).toMatchObject(WHOLE_SPEC);
}, 120_000);

test('Ctrl-C during a trial ends the command', async () => {
  const { project, terminal } = await completing(['target_discovery_command']);
  await converse(terminal, ['lists the targets', 'echo $BASHPID >pid; exec sleep 500']);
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

test('files in the way are pointed out, their difference can be shown, and a no leaves them alone', async () => {
  const { project, terminal } = await completing(['goal'], { 'loops/todo.md': 'mine' });
  await converse(terminal, ['nothing left to do', 'Empty.']);
  await terminal.waitFor('These exist with other content: loops/todo.md');
  await converse(terminal, ['Ready to draft', down(1)]);
  await terminal.waitFor(/^\? Ready to draft.*❯ Change a field/ms);
  expect(await terminal.screen('-S', '-')).toMatch(/^--- loops\/todo.md.*^-mine.*^\+# Clear the to-do folder/ms);
  await converse(terminal, ['Ready to draft', down(3)]);
  expect(await terminal.exitCode()).toBe(0);
  expect(readdirSync(project.path('loops'))).toEqual(['todo.md']);
  expect(project.read('loops/todo.md')).toBe('mine');
});

async function repository(files) {
  const project = createProject(files);
  await project.sh('git init -q && git add -A && git commit -qm start');
  return project;
}

/** Answers up to the question of who does the work. */
async function reachWorker(project, agents, discovery = 'ls') {
  const terminal = await open(project, [], { agents, rows: 160 });
  await converse(
    terminal,
    ['from a preset[^]*❯ Start from nothing', ''],
    ['lists the targets', discovery],
    ['Is that right', ''],
    ['really done', 'A customer can log in'],
  );
  return terminal;
}

const onlySpecOf = (project) =>
  parse(project.read(`loops/${readdirSync(project.path('loops')).find((name) => name.endsWith('.yaml'))}`));

const change = (label) => [
  ['Ready to draft', ['-l', 'Change']],
  ['Ready to draft[^]*❯ Change', ''],
  ['Which field', ['-l', label]],
  [`Which field[^]*❯ ${label}`, ''],
];

test('only installed agents are offered; one in a repository gets a checkout, guards and a setup, which can be changed', async () => {
  const project = await repository({ 'pnpm-lock.yaml': '' });
  project.write('uv.lock', 'not tracked');
  const terminal = await reachWorker(project, ['codex', 'pi', 'pnpm', 'uv']);
  expect(await reach(terminal, 'Who does')).toMatch(/work\?\n❯ codex\n {2}pi\n {2}A shell command\n {2}Decide later/);
  await converse(terminal, ['Who does', '']);
  expect(await reach(terminal, 'Where should it work')).toContain('Setup: pnpm install --frozen-lockfile');
  await converse(
    terminal,
    ['Where should it work', ''],
    ...change('Setup'),
    ['prepares a new', ' --silent'],
    ...change('Guards'),
    ['Which guards', ['Space', 'Enter']],
    ...change('Agent'),
    ['Who does', down(1)],
  );
  await finish(terminal, { hasWorker: true });
  expect(onlySpecOf(project).runtime).toEqual({
    agent: 'pi',
    isolation: 'worktree',
    guards: ['no_suppressions', 'keep_tests', 'no_junk'],
    setup: 'pnpm install --frozen-lockfile --silent',
  });
});

test('an agent on PATH that speaks the Agent Client Protocol is offered, with its arguments', async () => {
  const project = await repository({ 'README.md': '' });
  const terminal = await reachWorker(project, ['gemini']);
  expect(await reach(terminal, 'Who does')).toMatch(/work\?\n❯ gemini\n {2}A shell command/);
  await converse(terminal, ['Who does', ''], ['Where should it work', '']);
  await finish(terminal, { hasWorker: true });
  expect(onlySpecOf(project).runtime.agent).toEqual({ name: 'acp', program: 'gemini', args: ['--acp'] });
});

test('a GitHub remote is proposed pull requests at no extra answer, and the doc says what was chosen instead', async () => {
  const project = await repository({ 'README.md': '' });
  const terminal = await reachWorker(project, ['claude']);
  await project.sh('git remote add origin https://github.com/acme/shop.git');
  await converse(terminal, ['Who does', ''], ['Where should it work', '']);
  expect(await reach(terminal, 'Ready to draft')).toMatch(/Changes go to +pull requests on GitHub/);
  await converse(terminal, ...change('Changes'), ['verified changes go', ['Up', 'Enter']]);
  await finish(terminal, { hasWorker: true });
  const { loop_slug, runtime } = onlySpecOf(project);
  expect(runtime.land).toEqual({ to: 'branch' });
  expect(await project.sh('cat loops/*.md')).toContain(`a commit on the branch \`loop/${loop_slug}\``);
});

test('work on pull requests is proposed a scratch checkout, and a change of mind leaves nothing behind', async () => {
  const project = await repository({ gh: `#!/bin/sh\necho '${JOBS}'\n` });
  project.write('.venv/pyvenv.cfg', '');
  const terminal = await reachWorker(project, ['claude'], './gh pr list --limit 500');
  await converse(
    terminal,
    ['Who does', ''],
    ['Where should it work', ''],
    ['checks your success', ''],
    ['still in progress', ''],
  );
  expect(await reach(terminal, 'Ready to draft')).toMatch(/Isolation .*\(scratch\)\n +Copied in +\.venv/);
  await converse(
    terminal,
    ...change('Agent'),
    ['Who does', down(1)],
    ['works on one target', './push.sh'],
    ...change('Isolation'),
    ['Where should it work', down(1)],
  );
  await finish(terminal, { hasWorker: true });
  expect(specOf(project, 'clear-listed-pull-requests').runtime).toEqual({ worker: './push.sh', isolation: 'none' });
});

test('outside a repository an agent works in place, and the choice can be put off', async () => {
  const project = createProject({ a: '' });
  const terminal = await reachWorker(project, ['opencode']);
  await converse(terminal, ['Who does', '']);
  expect(await reach(terminal, 'checks your success')).toContain('not a git repository');
  await converse(terminal, ['checks your success', ''], ...change('Agent'), ['Who does', down(2)]);
  await finish(terminal);
  expect(onlySpecOf(project)).not.toHaveProperty('runtime');
});

test('a loop over grep -rl still works once nothing matches', async () => {
  const project = await repository({ 'src/a.txt': 'old name\n', 'src/b.txt': 'the old name\n' });
  const terminal = await reachWorker(project, [], 'grep -rl old src');
  await converse(
    terminal,
    ['Who does', ''],
    ['works on one target', 'sed -i s/old/new/ "$LOOP_TARGET_ID"'],
    ['Where should it work', ''],
    ['Ready to draft', ''],
    ['Run it now', 'y'],
  );
  expect(await terminal.exitCode()).toBe(0);
  expect(onlySpecOf(project).target_discovery_command).toEqual({ run: 'grep -rl old src', ok_exit_codes: [0, 1] });
  expect(await project.sh('git show HEAD:src/b.txt')).toBe('the new name');
});

test('a trial that changes tracked files is reported; the proposal can be reworded, and nobody need do the work', async () => {
  const project = await repository({
    'a.c': '',
    lint: '#!/bin/sh\necho fixed >a.c; echo "a.c:1:1: F401 unused"; exit 1\n',
  });
  const terminal = await open(project, [], { rows: 120 });
  await converse(terminal, ['from a preset', ''], ['lists the targets', './lint']);
  expect(await reach(terminal, 'Is that right')).toContain('1 tracked file changed while discovery ran: a.c');
  await converse(
    terminal,
    ['Is that right', down(1)],
    ['names a target', down(1)],
    ['be called', ' now'],
    ['nothing left to do', ''],
    ['watch', ''],
    ['Why does', ''],
    ['really done', 'A customer can log in'],
    ['Who does', down(2)],
  );
  await finish(terminal, { hasWorker: true });
  expect(await terminal.screen()).toContain('It lists 1 target with 1 finding.');
  expect(specOf(project, 'clear-lint-findings-now')).toMatchObject({
    target_discovery_command: { run: './lint', format: 'gnu' },
    target_identity_key: ['file', 'rule'],
    write_mode: 'diagnostic_only',
  });
});

test('a command that looks like a write never runs unasked, and every field is then asked for', async () => {
  const project = createProject({ a: '' });
  const terminal = await open(project, [], { rows: 120 });
  await converse(terminal, ['from a preset', ''], ['lists the targets', 'rm -v a']);
  await terminal.waitFor('looks like a write');
  await converse(
    terminal,
    ['lists the targets', ''],
    ['Try the command', down(1)],
    ['names a target', 'line'],
    ['be called', 'Tidy'],
    ['nothing left to do', 'It is tidy.'],
    ['watch', 'Files'],
    ['Why does', 'They pile up.'],
    ['really done', 'A customer can log in'],
    ['Who does', down(2)],
  );
  await finish(terminal, { hasWorker: true });
  expect(await terminal.screen()).toContain('has not been tried');
  expect(project.exists('a')).toBe(true);
});

test('a loop that was only to look is asked for its worker once it may write', async () => {
  const project = createProject({ a: '' });
  const terminal = await reachWorker(project, []);
  await converse(
    terminal,
    ['Who does', down(2)],
    ...change('Write mode'),
    ['change things', down(1)],
    ['works on one target', './fix.sh'],
    ['checks your success', ''],
  );
  await finish(terminal, { hasWorker: true });
  expect(onlySpecOf(project)).toMatchObject({ write_mode: 'worker_owned_writes', runtime: { worker: './fix.sh' } });
});

test('a loop can ask at each run whether it may write', async () => {
  const project = createProject({ a: '' });
  const terminal = await reachWorker(project, []);
  await converse(terminal, ['Who does', down(3)], ['works on one target', './fix.sh'], ['checks your success', '']);
  await finish(terminal, { hasWorker: true });
  expect(onlySpecOf(project)).toMatchObject({ write_mode: 'choose_each_run', runtime: { worker: './fix.sh' } });
});

async function queue() {
  const project = await repository({
    '.gitignore': 'queue.db\n',
    'retry.sh': `#!/bin/sh\nsqlite3 queue.db "UPDATE jobs SET status = 'done', finished_at = 1 WHERE id = $LOOP_TARGET_ID"\n`,
  });
  await project.sh(`sqlite3 queue.db "CREATE TABLE jobs (id, status, payload, last_error, finished_at);
    INSERT INTO jobs (id, status, payload) VALUES (1, 'dead', 'mail'), (2, 'dead', 'refund')"`);
  return project;
}

/** Each answer leaves a line that starts with a tick and holds a question. */
const answersOn = async (terminal) => (await terminal.screen('-S', '-')).match(/^✔ .*\?/gm).length;

test('a queue takes twelve answers, from the first screen to a finished run', async () => {
  const project = await queue();
  const terminal = await open(project, [], { agents: ['claude'], rows: 200 });
  const when = 'grep -q refund "$LOOP_TARGET_FILE"';
  await converse(
    terminal,
    ['from a preset', ['-l', 'Start']],
    ['from a preset[^]*❯ Start from nothing', ''],
    ['lists the targets', `sqlite3 -json queue.db "SELECT id, payload FROM jobs WHERE status = 'dead'"`],
    ['Is that right', ''],
    ['really done', 'The job has finished'],
    ['do with a target[^]*diagnostic_only[^]*choose_each_run', ''],
    ['or agent works on one target', './retry.sh'],
    ['left to a person', `${when} # A refund`],
    ['read first', 'cat "$LOOP_TARGET_FILE" # The job'],
    ['during an outage', 'test -r queue.db'],
    ['checks your success', 'sqlite3 queue.db "SELECT status FROM jobs WHERE id = $LOOP_TARGET_ID" | grep done'],
  );
  expect(await reach(terminal, 'Ready to draft')).toMatch(/The job has finished\n +checked by verify/);
  await converse(terminal, ['Ready to draft', ''], ['Run it now', 'y']);
  expect(await terminal.exitCode()).toBe(3);
  expect(await answersOn(terminal)).toBe(12);
  expect(await project.sh('sqlite3 queue.db "SELECT status FROM jobs"')).toBe('done\ndead');
  expect(onlySpecOf(project)).toMatchObject({
    human_only_blockers: [{ reason: 'A refund', when }],
    evidence_sources: [{ name: 'The job' }],
    runtime: { isolation: 'none', safe_to_repeat: false, health: 'test -r queue.db' },
  });
});

test('with its preset, a queue takes five', async () => {
  const project = await queue();
  const terminal = await open(project, [], { rows: 200 });
  await converse(
    terminal,
    ['from a preset', ['-l', 'sq']],
    ['from a preset[^]*❯ sqlite-queue', ''],
    ['really done', ''],
    ['works on one target', './retry.sh'],
    ['Ready to draft', ''],
    ['Run it now', 'y'],
  );
  expect(await terminal.exitCode()).toBe(0);
  expect(await answersOn(terminal)).toBe(5);
  expect(onlySpecOf(project).runtime.safe_to_repeat).toBe(false);
});
