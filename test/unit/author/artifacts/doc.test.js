import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { renderBrief, renderDoc } from '../../../../src/author/artifacts/doc.ts';
import { prepareLoop } from '../../../../src/author/artifacts/loop-files.ts';
import { creditPreset, overlay } from '../../../../src/author/presets/overlay.ts';
import { resolveAnswers } from '../../../../src/spec/resolve.ts';
import { code, fence, inline, prose } from '../../../../src/sys/text/markdown.ts';
import { ANSWERS, createProject, REPOSITORY } from '../../../support/project.js';

const HEADINGS = `Goal, Real target, Success invariants, Fail condition, Evidence sources, Local proxy, Rebuild + rerun, \
Loop, Exit conditions, Constraints`;
const AWKWARD = "it's (a*) $(touch marker) <b>&";

function docOf(overrides) {
  const project = createProject();
  const { files } = prepareLoop({ ...ANSWERS, ...overrides }, { cwd: project.dir });
  expect(project.exists('marker')).toBe(false);
  return files.find(({ path }) => path === project.path('loops/todo.md')).content;
}

const headingsOf = (doc) => doc.match(/(?<=^## ).*/gm).join(', ');

test.each(['diagnostic_only', 'worker_owned_writes', 'choose_each_run'])('a bare %s loop', (write_mode) => {
  const doc = docOf({ write_mode, local_proxy_command: undefined });
  expect(headingsOf(doc)).toBe(HEADINGS);
  expect(doc.split('## Goal')[0]).toMatch(new RegExp(`^# Clear.*${write_mode}.*Assumptions.*local_proxy_command`, 's'));
  expect(doc).toContain('No sample was taken');
  expect(doc).not.toMatch(/undefined|\n\n\n|LOOP_STATE_DIR|LOOP_TARGET_ID|waiting|--skip-local-check/);
  expect(doc).not.toMatch(/An agent|the agent|checkout|protected|LOOP_CHANGED_FILES|USD/);
  const firstScreen = doc.split('\n').slice(0, 24).join('\n');
  for (const fact of [ANSWERS.goal, 'create-loop run todo', 'create-loop attach todo', 'create-loop stop todo'])
    expect(firstScreen).toContain(fact);
});

test('every command and limit that a loop has is in its doc', () => {
  const commands = { worker: './work', verify: './verify', pending: './pending', notify: './notify' };
  const doc = docOf({
    target_discovery_command: ['./first', { run: './second', select: 'data.jobs', ok_exit_codes: [0, 1] }],
    target_identity_key: ['file', 'rule'],
    human_only_blockers: [{ reason: 'Locked', when: './locked' }],
    evidence_sources: [{ name: 'Log', command: './log' }],
    fail_condition_rule: { threshold: 2, group_by: ['step'] },
    local_proxy_command: './proxy',
    runtime: {
      ...commands,
      probe: './probe',
      mutable_state: 'queue.db',
      max_rounds: 4,
      max_duration: '2h',
      reopen_on: 'sha',
    },
  });
  const facts = ['./first', './second', 'data.jobs', '0 or 1', './locked', './log', './proxy', '"step":"<step>"'];
  for (const fact of [
    ...Object.values(commands),
    './probe',
    ...facts,
    'queue.db',
    '4 rounds',
    '2h',
    '`sha`',
    '6 failures',
  ]) {
    expect(doc).toContain(fact);
  }
  expect(doc).not.toMatch(/undefined|\n\n\n/);
});

const LANDING = {
  agent: {
    name: 'claude',
    model: 'opus',
    prompt: 'Be brief.\n## Eleven',
    args: ['a b'],
    max_turns: 30,
    budget_usd: 0.5,
  },
  budget_usd: 20,
  isolation: 'worktree',
  copy: ['.venv'],
  setup: './setup',
  protect: ['test/**'],
  checks: [{ name: 'syntax', run: './syntax\n## Twelve', paths: ['*.js'] }],
};

test('the doc says who works, on what budget, and how a change lands', () => {
  const doc = docOf({ runtime: LANDING });
  const facts = [
    '`claude`',
    '`opus`',
    'Be brief.',
    "`'a b'`",
    '30 turns or 0.5 USD',
    '`.venv`',
    './setup',
    '`test/**`',
    './syntax',
  ];
  for (const fact of [...facts, '`syntax`, for `*.js`', 'a commit on the current branch']) expect(doc).toContain(fact);
  expect(doc.split('## Exit conditions')[1]).toContain('20 USD');
  expect(headingsOf(doc)).toBe(HEADINGS);
  expect(doc).not.toMatch(/undefined|\n\n\n|local proxy still passes/);
});

const RUNGS = {
  target_discovery_command: { run: './lint', format: 'findings' },
  target_identity_key: 'file',
  human_only_blockers: [{ reason: 'It is generated.', when: './generated' }],
  local_proxy_command: './test',
  runtime: {
    isolation: 'worktree',
    workers: [
      { worker: './fixer', batch: 'all' },
      { steps: [{ run: './codemod' }], batch: 5, tries: 2 },
      { agent: 'pi' },
    ],
    protect: ['lint.json'],
    guards: ['keep_tests', { only: 'src/**' }, { max_lines: 1500 }, { review: 'codex' }],
    checks: [{ name: 'syntax', run: './syntax' }],
  },
};

test('the doc gives the rungs in order, with their batches, and then the guards and the ratchet', () => {
  const doc = docOf(RUNGS);
  const rungs = [
    ...['Worker 1', 'all its targets', 'after 1 attempt', './fixer'],
    ...['Worker 2', 'up to 5 targets', 'after 2 attempts', './codemod', 'Worker 3', '`pi`'],
  ];
  const gates = ['lint.json', '`keep_tests`', 'only `src', '1,500 lines', '`codex`', './syntax', 'findings'];
  expect(doc).toMatch(new RegExp([...rungs, ...gates].join('.*'), 's'));
  expect(doc).not.toMatch(/undefined|\n\n\n/);
});

test("the doc gives a sample's findings by rule", () => {
  const findings_by_rule = [
    { rule: 'no-var', count: 9 },
    { rule: 'eqeqeq', count: 3 },
  ];
  const { loop } = prepareLoop({ ...ANSWERS, ...RUNGS }, { cwd: createProject().dir });
  loop.spec.sample = { taken_at: '2026-01-02', count: 2, records: [], findings_by_rule };
  expect(renderDoc(loop)).toContain('12 findings: 9 `no-var`, 3 `eqeqeq`');
});

test("an agent's brief has what its change must pass, and nothing about running the loop", () => {
  const brief = renderBrief(prepareLoop({ ...ANSWERS, ...RUNGS }, { cwd: createProject().dir }).loop);
  const facts = [ANSWERS.goal, ...ANSWERS.success_criteria, './lint', './test', 'lint.json', 'keep_tests', './syntax'];
  for (const fact of [...facts, 'It is generated.']) expect(brief).toContain(fact);
  expect(brief).not.toMatch(/ledger|trail|stuck|\bround|fixer|codemod|undefined|\n\n\n/);
});

test("what a loop's own template adds to the doc is in the brief", () => {
  const { dir } = createProject({ 'mine/doc.md.hbs': '{{> default}}\nUse tabs.\n' });
  const brief = renderBrief(prepareLoop({ ...ANSWERS, templates: 'mine' }, { cwd: dir }).loop);
  expect(brief).toMatch(/folder is empty.*Use tabs/s);
  expect(brief).not.toContain('ledger');
});

test.each([
  [
    { runtime: { agent: 'pi', isolation: 'scratch' } },
    'A push is refused unless it',
    /clean checkout|prepared|takeover|may change/,
  ],
  [{ runtime: { protect: 'test/**' } }, 'If one does, the run stops', /checkout|An agent/],
  [{ runtime: LANDING, write_mode: 'diagnostic_only' }, 'only looks', /checkout|claude|USD|syntax|takeover/],
])('%j says only what applies', (overrides, said, unsaid) => {
  const doc = docOf(overrides);
  expect(doc).toContain(said);
  expect(doc).not.toMatch(unsaid);
  expect(doc).not.toMatch(/undefined|\n\n\n/);
});

test('text is shown as typed and adds no section', () => {
  const doc = docOf({
    loop_name: AWKWARD,
    goal: `${AWKWARD}\n## Eleven\n\`\`\``,
    success_criteria: ['a\n## Twelve'],
    target_discovery_command: 'ls\n## note\n: \\\n```',
  });
  expect(doc).toContain(`# \`${AWKWARD}\`\n`);
  expect(headingsOf(doc)).toBe(HEADINGS);
});

test.each(['Keep `a<b>*` and snake_case, if 1 < 2 & [x] holds', '#12 is fixed'])('%j needs no protection', (text) => {
  expect(inline(text)).toBe(text);
});

test.each(['<img src=x>', '[a](b)', '[a]: b', '*a*', '_a_', '&lt;', '# a', '> a', '===', '---', '~~~', 'a\\', '1. a'])(
  '%j goes in a code span',
  (text) => expect(inline(text)).toBe(`\`${text}\``),
);

test('content cannot end its span or its fence, or hide a heading in a bullet', () => {
  expect(code('a``b')).toBe('``` a``b ```');
  expect(fence('````', 'sh')).toBe('`````sh\n````\n`````');
  expect(prose('a\n- b\n- # c')).toBe('a\n- b\n- `# c`');
});

test('the Loop section tells the steps in words, and their text cannot add a section', () => {
  const retry = {
    max: 3,
    do: [{ agent: { name: 'claude', prompt: 'Fix it.\n## Goal\nNow.' } }, { check: 'npm test' }],
  };
  const steps = [
    { id: 'list', run: './list.sh', parse: 'json', save: 'tests' },
    { for_each: { in: { expr: 'vars.tests' }, as: 'test', parallel: 4, do: [{ retry }] }, on_fail: 'list' },
    { switch: { cases: [{ if: 'last.ok', do: [{ blocked: AWKWARD }] }] } },
  ];
  const doc = docOf({ runtime: { steps } });
  expect(headingsOf(doc)).toBe(HEADINGS);
  const loop = doc.split(/^## (?:Loop|Exit conditions)$/m)[1];
  expect(loop).toContain('1. `list`: Run `./list.sh`. Save the result as `tests`.');
  expect(loop).toContain(
    '2. For each item in `vars.tests`, as `test`, 4 at once, do the steps below. If it fails, go to `list`.',
  );
  expect(loop).toMatch(
    / {3}1\. Try these up to 3 times\.\s+1\. Give `claude` this\..*2\. Check that `npm test` passes\./s,
  );
  expect(loop).toContain(inline(AWKWARD));
});

test('a blocker with no command is marked, and the doc says that nothing stops the worker', () => {
  const detected = { reason: 'It is locked', when: './locked' };
  const doc = docOf({ human_only_blockers: [detected, 'It is a payment'] });
  expect(doc).toContain(
    '- It is locked (detected by `when`): `./locked`\n- It is a payment (**nothing detects this**)',
  );
  expect(doc).toContain('nothing stops the worker');
  expect(docOf({ human_only_blockers: [detected] })).not.toMatch(/nothing (detects|stops)/);
});

test('how to work on a target is in the doc and the brief, unless the loop only looks', () => {
  const textsOf = (write_mode) => {
    const answers = { ...ANSWERS, write_mode, runtime: { instructions: 'Queue it again.' } };
    const { loop } = prepareLoop(answers, { cwd: createProject().dir });
    return [renderDoc(loop), renderBrief(loop)].map((text) => text.includes('Queue it again.'));
  };
  expect([textsOf('worker_owned_writes'), textsOf('diagnostic_only')]).toEqual([
    [true, true],
    [false, false],
  ]);
});

test('the doc never chooses a write mode for its reader', () => {
  const doc = docOf({ write_mode: 'choose_each_run', runtime: { worker: './fix' } });
  expect(doc).toMatch(
    /You choose for each run.*If you chose only to look.*stop here\.\n3\. Run `create-loop takeover/s,
  );
  expect(doc).not.toMatch(/(WRITE_MODE=|--write-mode )worker_owned_writes/);
});

test('approve: true is in the first lines, the gates and the exit conditions', () => {
  const runtime = { worker: './fix', isolation: 'worktree' };
  expect(docOf({ runtime })).not.toMatch(/approve|held/);
  expect(docOf({ runtime: { ...runtime, approve: true } })).toMatch(
    /a person then approves.*## Goal.*`create-loop approve todo ID`.*## Exit conditions.*held/s,
  );
});

const lines = (amount) => Array.from({ length: amount }, (_, n) => `./step ${n}`).join('\n');
const lengthOf = (doc) => doc.trimEnd().split('\n').length;

test('a long command is named in the doc, and given whole to an agent', () => {
  const answers = { runtime: { verify: lines(40) } };
  expect(docOf(answers)).toContain('the 40 lines under `runtime.verify` in the spec');
  expect(renderBrief(prepareLoop({ ...ANSWERS, ...answers }, { cwd: createProject().dir }).loop)).toContain(lines(40));
});

test('the doc says what health, rate and safe_to_repeat do, and promises no retry that will not come', () => {
  const doc = docOf({ runtime: { worker: './pay', health: './up', rate: '10/m', safe_to_repeat: false } });
  expect(doc).toMatch(/--once.*a target gets one attempt.*at most 10 attempts in any 1m.*`health`, fails.*\.\/up/s);
  expect(doc).not.toMatch(/\*\*stuck\*\* after|counts as nothing/);
});

test('a loop that uses everything fits in 150 lines', () => {
  const script = lines(9);
  const commands = Object.fromEntries(
    ['verify', 'pending', 'probe', 'notify', 'setup', 'health'].map((key) => [key, script]),
  );
  const doc = docOf({
    ...RUNGS,
    local_proxy_command: script,
    evidence_sources: [{ name: 'Log', command: script }],
    runtime: { ...RUNGS.runtime, ...commands, approve: true, land: { to: 'pull_requests' }, mutable_state: 'db' },
  });
  expect(lengthOf(doc)).toBeLessThanOrEqual(150);
});

const presetFile = (name) => parse(readFileSync(join(REPOSITORY, 'presets', name), 'utf8'));

test.each(readdirSync(join(REPOSITORY, 'presets')))(
  'the doc of %s fits in 150 lines, with a sample and an agent',
  (name) => {
    const { success_criteria, ...answers } = presetFile(name);
    const own = {
      success_criteria,
      loop_slug: 'todo',
      ...(answers.runtime?.improve && { target_discovery_command: { run: './measure.sh', format: 'metrics' } }),
      sample: { taken_at: '2026-01-02', count: 9, records: [1, 2, 3] },
      runtime: { agent: 'claude', notify: './page' },
    };
    const resolution = creditPreset(
      resolveAnswers(overlay(answers, own)),
      { name, answers, criteria: [], acceptedCriteria: [] },
      own,
    );
    expect(lengthOf(docOf(resolution.answers))).toBeLessThanOrEqual(150);
  },
);

test("a preset's guesses are assumptions, apart from what was answered, and lapse when the field is changed", () => {
  const answers = presetFile('sqlite-queue.yaml');
  const own = {
    loop_slug: 'todo',
    goal: 'Mine.',
    success_criteria: 'It ran',
    local_proxy_command: 'make',
    runtime: { safe_to_repeat: true },
  };
  const made = creditPreset(resolveAnswers(overlay(answers, own)), { name: 'sqlite-queue', answers }, own).answers;
  const assumptionsOf = (given) => docOf(given).split('## Goal')[0].split('**Assumptions:**')[1];
  for (const guess of ['write_mode: worker_owned_writes', 'after 3 failures', 'human_only_blockers', 'verify'])
    expect(assumptionsOf(made)).toContain(guess);
  expect(assumptionsOf(made)).not.toMatch(/goal|local_proxy_command|success_criteria/);
  expect(assumptionsOf({ ...made, write_mode: 'choose_each_run' })).not.toContain('write_mode');
  expect(assumptionsOf({ ...made, runtime: { safe_to_repeat: false } })).not.toContain('after 3 failures');
});

test("a preset's criterion that is handed back as it was proposed keeps its gates", () => {
  const { success_criteria: acceptedCriteria, ...answers } = presetFile('sqlite-queue.yaml');
  const criteria = acceptedCriteria.map((each) => each.say ?? each);
  const own = { success_criteria: [criteria[0], 'Mine'] };
  const { spec } = creditPreset(resolveAnswers(overlay(answers, own)), { answers, criteria, acceptedCriteria }, own);
  expect(spec.success_criteria.map(({ by }) => by)).toEqual([['verify'], []]);
});

test.each(['sqlite-queue', 'failing-prs', 'labelled-issues', 'todo-checklist'])(
  '%s, made to only look, describes no write',
  (name) => {
    const answers = { ...presetFile(`${name}.yaml`), loop_slug: 'todo' };
    const writes = /To work on one|UPDATE|git push|takeover|create-loop reset/;
    expect(docOf(answers)).toMatch(writes);
    expect(docOf({ ...answers, write_mode: 'diagnostic_only' })).not.toMatch(writes);
  },
);
