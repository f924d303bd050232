import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { drop, findingsLoop, forEachFile } from '../../support/findings.js';
import { createProject, withCommandOnPath } from '../../support/project.js';
import { committedLoop } from '../../support/repository.js';

/** A reader of the loop's doc, who pastes its blocks into one shell. Any command that fails unexpectedly ends that. */
function readerOf(project) {
  const tokens = new MarkdownIt().parse(project.read('loops/todo.md'), {});
  const textBefore = (index) => tokens.findLast(({ type }, place) => type === 'inline' && place < index).content;
  const blocks = tokens.flatMap(({ type, content }, index) => (type === 'fence' ? [[textBefore(index), content]] : []));
  /** The block under the paragraph that holds `words`, with its placeholders filled in order. */
  const under = (words, ...values) =>
    blocks.findLast(([text]) => text.includes(words))[1].replace(/<[a-z][a-z, ]*>/g, () => values.shift() ?? 'x');
  return {
    under,
    run: (words) => `(\n${under(words)})\n`,
    follow: (...pasted) => project.sh(pasted.join('')),
  };
}

const rows = (project) => project.ledger().map(({ target, outcome }) => `${target} ${outcome}`);

test('a change is landed and another refused, and a run carries on from there', async () => {
  const project = withCommandOnPath(
    await findingsLoop(
      { 'a b': 'bad:x bad:y', c: 'bad:x' },
      {
        workers: [{ worker: `${forEachFile(drop('x', '"$file"'))}; exit 0`, batch: 'all' }, { worker: drop('') }],
        checks: [
          { name: 'small', run: 'test "$(git diff --name-only "$LOOP_BASE")" = "$LOOP_CHANGED_FILES" -a ! -e junk' },
        ],
      },
    ),
  );
  await project.cli(['render', '--force'], { reject: true });
  await project.sh('git add -A && git commit -qm doc');
  const { under, run, follow } = readerOf(project);
  const output = await follow(
    ...[under('Start the session'), under('commit or stash'), under('Rebuild the list')],
    ...[under('Take an open', 'src/a b'), run('Worker 1'), under('stage the change'), under('"gone"')],
    ...[under('that the change adds'), under('must exit 0'), run('small'), run('Local proxy'), under('land it')],
    under('Record the outcome', 'progressed', ''),
    ...[under('Take an open', 'src/c'), run('Worker 1'), 'echo x >junk\n', under('stage the change')],
    ...[`${under('must exit 0').trim()} || echo refused\n`, under('undo it')],
    ...[under('Record the outcome', 'escalated', 'left junk'), under('End the round')],
  );
  expect(output).toMatch(/"id":"src\/a b".*"finding_count":1.*\nrefused/s);
  expect(await project.subjects()).toEqual(['doc', 'todo: fix src/a b']);
  expect(await project.dirt()).toBe('');
  expect(project.read('.loop/todo/refused.patch')).toContain('b/junk');
  expect(rows(project)).toEqual(['src/a b progressed', 'src/c escalated']);

  expect((await project.run()).exitCode).toBe(0);
  expect(rows(project).filter((row) => row.startsWith('src/c'))).toEqual(['src/c escalated', 'src/c resolved']);
  expect(new Set(project.lines('.audit/todo.tsv').map((line) => line.split('\t').length))).toEqual(new Set([6]));
});

test('without git or create-loop, rows written by hand resolve, block and count', async () => {
  const project = createProject({ 'todo/a': '', 'todo/b': '', 'todo/c': '' });
  await project.generate({
    target_discovery_command: "ls todo | jq -R '{id: ., at: {step: 7}}'",
    target_identity_key: 'id',
    fail_condition_rule: { threshold: 1, group_by: ['target', 'at.step'] },
    runtime: { worker: 'rm "todo/$(jq -r .id "$LOOP_TARGET_FILE")"', state_file: "it's here/rows.jsonl" },
  });
  const { under, run, follow } = readerOf(project);
  const output = await follow(
    ...[under('Start the session'), under('Take an open', 'a'), run('The worker'), under('"gone"')],
    ...[under('Record the outcome', 'resolved', ''), under('Take an open', 'b'), under('Record the outcome', 'failed')],
    ...[under('Take an open', 'c'), under('Record the outcome', 'blocked'), under('End the round')],
    under('Rebuild the list'),
  );
  expect(output).toMatch(/^"gone"$.*stuck +b.*blocked +c.*"at.step":7/ms);
});

test('with scratch, the attempt is made in a clone that can push', async () => {
  const project = createProject({ 'todo/a': '' });
  const worker = 'rm todo/a && git commit -qam fix && git push -q origin HEAD:fixed';
  await project.generate({ runtime: { isolation: 'scratch', worker } });
  await project.sh(
    'git init -q --bare ~/remote; git init -q; git remote add origin ~/remote; git add -A; git commit -qm a',
  );
  const { under, run, follow } = readerOf(project);
  await follow(
    under('Start the session'),
    under('in a checkout'),
    run('The worker'),
    under('come back'),
    'test -e todo/a',
  );
  expect(await project.sh('git -C ~/remote log -1 --format=%s fixed')).toBe('fix');
});

test('a diagnosis changes nothing but the trail', async () => {
  const project = createProject({ 'todo/a': '' });
  await project.generate({ write_mode: 'diagnostic_only' });
  const { under, follow } = readerOf(project);
  expect(await follow(under('Rebuild the list'), under('Inspect each', 'a'), under('Add a row'))).toContain(
    'Target a: open',
  );
  expect(project.lines('.audit/todo.tsv')[1]).toMatch(/^\S+Z\tdiagnose(\tx){4}$/);
  expect(await project.sh('ls -A')).toBe('.audit\nloops\ntodo');
});

test('the guards refuse by hand what they refuse in a run, and the repository gains nothing from the test', async () => {
  const files = { 'a.py': 'import os\n', 'b.py': 'print(1)\n' };
  const guards = ['keep_code', 'no_suppressions', 'no_junk'];
  const project = withCommandOnPath(await committedLoop(['a'], { guards }, { files }));
  await project.cli(['render', '--force'], { reject: true });
  const check = () => project.exec('bash', ['-c', `${readerOf(project).under('must exit 0').trim()} --json`]);
  project.write('a.py', 'import sys\n');
  expect(await check()).toMatchObject({ exitCode: 0, stderr: expect.stringContaining('guards: passed') });

  await project.sh('echo "import os  # noqa" >a.py; rm b.py; echo KEY=1 >.env; git init -q nested');
  const repository = () => project.sh('find .git -type f -exec cksum {} + | sort');
  const before = await repository();
  const { exitCode, stdout } = await check();
  expect(exitCode).toBe(1);
  expect(JSON.parse(stdout).violations.map(({ by, file }) => [by, file])).toEqual([
    ['keep_code', 'b.py'],
    ['no_suppressions', 'a.py'],
    ['no_junk', '.env'],
  ]);
  expect(await repository()).toBe(before);
});
