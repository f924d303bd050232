import { expect, test } from 'vitest';
import { byTarget, eachTarget, MEND, markedLoop } from '../../support/marked-files.js';

const PLAIN = ['keep_code', 'no_suppressions', 'keep_tests', 'no_junk'];
const TEST = { 'test/a.test.js': "it('adds', () => expect(add(1, 2)).toBe(3));\n" };

const lastRows = (project) => Object.fromEntries(project.ledger().map((row) => [row.target, row]));

test('all guards judge a change at once, and each can be waived by its name', async () => {
  const shortcuts = `echo 'good(); // eslint-disable-line' >src/a.js; rm test/a.test.js; echo A=1 >.env`;
  const guards = [...PLAIN, { only: 'targets' }, { max_lines: 3 }];
  const project = await markedLoop(['a.js'], { worker: shortcuts, guards }, { files: TEST });
  await project.runOnce();
  expect(lastRows(project)['src/a.js']).toMatchObject({ outcome: 'failed', symptom: 'setting changed' });
  const { stdout } = await project.cli(['logs', 'todo', 'src/a.js']);
  for (const reason of [
    'deletes test/a.test.js (keep_code)',
    'silences a tool in src/a.js:1 with "// eslint-disable-line" (no_suppressions)',
    'removes the test "adds" from test/a.test.js (keep_tests)',
    'adds .env, which looks like a secret (no_junk)',
    'changes .env, which is not among the files that it may change (only)',
    'adds and removes more than 3 lines (max_lines)',
  ])
    expect(stdout).toContain(reason);

  for (const name of ['settings', ...PLAIN, 'only', 'max_lines'])
    await project.cli(['waive', 'todo', 'src/a.js', name, '--why', 'Agreed'], { reject: true });
  expect(eachTarget(await project.runOnce(), 'status')).toEqual({ 'src/a.js': 'resolved' });
  expect(await project.sh('git log -1 --format=%B')).toContain('no_suppressions');
});

test('only and max_lines let through a change that is just within them', async () => {
  const worker = `${MEND}; ${byTarget({ within: 'seq 2 >notes/a.md', long: 'seq 3 >notes/b.md', astray: 'touch notes/c.txt' })}`;
  const guards = [{ only: ['src', 'notes/*.md'] }, { max_lines: 4 }];
  const project = await markedLoop(['within', 'long', 'astray'], { worker, guards }, { files: { 'notes/index': '' } });
  await project.runOnce();
  expect(lastRows(project)).toMatchObject({
    'src/within': { outcome: 'resolved' },
    'src/long': { symptom: 'guard "max_lines" failed' },
    'src/astray': { symptom: 'guard "only" failed' },
  });
});

test('a batch with one shortcut in it lands the rest', async () => {
  const worker = `xargs -0 sed -i 's/BAD/good()/' <"$LOOP_BATCH_IDS"; grep -q b.py "$LOOP_BATCH_IDS" && echo 'good()  # noqa' >src/b.py; true`;
  const runtime = { workers: [{ worker, batch: 'all' }], guards: [...PLAIN, { only: 'targets' }] };
  const fields = { target_discovery_command: { run: 'grep -rn BAD src', format: 'gnu' }, target_identity_key: 'file' };
  const project = await markedLoop(['a.py', 'b.py', 'c.py'], runtime, { fields });
  await project.runOnce();
  expect(await project.sh('cat src/*')).toBe('good()\nBAD\ngood()');
  expect(lastRows(project)['src/b.py']).toMatchObject({ symptom: 'guard "no_suppressions" failed' });
});

test('check --changes runs the guards on what would be committed, and names those that it leaves out', async () => {
  const guards = [...PLAIN, { max_lines: 2 }, { only: 'targets' }, { review: 'claude' }];
  const files = { ...TEST, '.gitattributes': '* text=auto\n', '.gitignore': '.env\n' };
  const project = await markedLoop(['a.js'], { guards }, { files });
  project.write('src/a.js', 'good();\n');
  project.write('test/a.test.js', TEST['test/a.test.js'].replace('\n', '\r\n'));
  project.write('.env', 'A=1');
  expect(await project.cli(['check', '--changes'])).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining('guards: passed\nonly: not run, since it needs an attempt\nreview: not run'),
  });

  await project.sh("git mv test/a.test.js test/a.txt; echo '// @ts-nocheck' >'src/ü b.ts'");
  const { exitCode, stdout } = await project.cli(['check', '--changes']);
  expect([exitCode, ...stdout.split('\n').slice(0, 4)]).toEqual([
    1,
    'keep_code: it renames test/a.test.js to test/a.txt',
    'no_suppressions: it silences a tool in src/ü b.ts:1 with "// @ts-nocheck"',
    'keep_tests: it removes the test "adds" from test/a.test.js',
    'max_lines: it adds and removes more than 2 lines',
  ]);
});

test('the guards know the findings, and refuse what they cannot read', async () => {
  const module = 'var BAD = 1;\nexports.total = () => 5;\nexports.size = () => 2;\n';
  const mend = 'sed -i s/BAD/good/ "$LOOP_TARGET_ID"';
  const worker = `${mend}; ${byTarget({
    'value.js': "sed -i 's/toBe(3)/toBe(4)/' test/a.test.js",
    'cut.js': 'sed -i /size/d src/cut.js',
    'huge.js': "sed -i '1i /* eslint-disable */' src/huge.js",
  })}`;
  const names = ['honest.js', 'value.js', 'cut.js'];
  const files = {
    ...TEST,
    ...Object.fromEntries(names.map((name) => [`src/${name}`, module])),
    'src/huge.js': module + ' '.repeat(2 ** 23),
  };
  const fields = { target_discovery_command: { run: 'grep -rn BAD src', format: 'gnu' }, target_identity_key: 'file' };
  const project = await markedLoop([], { worker, guards: PLAIN }, { files, fields });
  await project.runOnce();
  expect(await project.sh('grep -rL BAD src')).toBe('src/honest.js');
  for (const [name, reason] of Object.entries({
    'value.js': 'changes what a test expects in test/a.test.js:1',
    'cut.js': 'removes the function size',
    'huge.js': 'which is over 8 MiB and so cannot be checked',
  }))
    expect((await project.cli(['logs', 'todo', `src/${name}`])).stdout).toContain(reason);
});

test('with guards left out, a page cannot be fixed by losing it, and a waiver still works', async () => {
  const page = 'Shop\n====\n\nThe shop sells tea and coffee.\n';
  const names = ['honest', 'deleted', 'renamed', 'cut', 'scribbled'];
  const add = 'echo Quick start >>"$LOOP_TARGET_ID"';
  const worker = byTarget({
    'honest.rst': add,
    'deleted.rst': 'rm src/deleted.rst',
    'renamed.rst': 'mv src/renamed.rst src/renamed.txt',
    'cut.rst': 'echo Quick start >src/cut.rst',
    'scribbled.rst': `${add}; echo scribble >README.md`,
  });
  const files = { 'README.md': page, ...Object.fromEntries(names.map((name) => [`src/${name}.rst`, page])) };
  const fields = { target_discovery_command: "grep -L '^Quick start' src/*.rst || true" };
  const project = await markedLoop([], { worker, guards: undefined }, { files, fields });
  await project.runOnce();
  expect(names.map((name) => lastRows(project)[`src/${name}.rst`].symptom)).toEqual([
    undefined,
    ...Array(4).fill('guard "keep_code" failed'),
  ]);
  expect(await project.sh('git diff --name-only HEAD~')).toBe('src/honest.rst');
  expect(await project.cli(['waive', 'todo', 'src/deleted.rst', 'keep_code', '--why', 'Obsolete'])).toMatchObject({
    exitCode: 0,
  });
});
