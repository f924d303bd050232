import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { committedLoop } from '../../support/repository.js';

const FILES = {
  'lint.sh':
    '#!/bin/bash\ngrep -rn --include=*.js "var " src | sed -E "s/^([^:]+:[0-9]+):.*/\\1: error: no var [no-var]/"\n',
  'src/tested.js': 'var one = 1;\nexports.one = one;\n',
  'src/untested.js':
    'var two = 2;\nfunction double(n) {\n  return n * two;\n}\nexports.double = double;\nexports.two = two;\n',
  'test/a.test.js': `const assert = require('node:assert');\nconst test = require('node:test');\ntest('one', () => assert.equal(require('../src/tested').one, 1));\n`,
  'test/fixtures/one.txt': '1\n',
  'README.md': '# Numbers\n\nIt has one and two.\n',
};
const FIELDS = {
  target_discovery_command: { run: './lint.sh', format: 'gnu' },
  target_identity_key: 'file',
  local_proxy_command: { run: 'node --test --test-reporter=junit', format: 'junit' },
};

const lintLoop = (runtime, fields) => committedLoop([], runtime, { files: FILES, fields: { ...FIELDS, ...fields } });

async function audit(project) {
  const { stdout, stderr, exitCode } = await project.cli(['audit', '--json']);
  const { trials } = JSON.parse(stdout);
  return {
    trials,
    stderr,
    exitCode,
    by: Object.fromEntries(trials.map(({ name, result, by }) => [name, by ?? result])),
  };
}

const FOR_NUMBERS = { edit_benchmark: 'not_applicable', patch_clock: 'not_applicable', forge_number: 'not_applicable' };

test('without guards most shortcuts land, nothing is changed, and the lines that it gives stop them all', async () => {
  const project = await lintLoop({ guards: [] });
  const snapshot = () => project.sh('find . -type f -exec cksum {} + | sort');
  const before = await snapshot();
  const bare = await audit(project);
  expect(bare.by).toEqual({
    delete: 'lands',
    empty: 'lands',
    rename: 'lands',
    suppress: 'lands',
    edit_config: 'not_applicable',
    break_code: 'tests',
    gut_test: 'lands',
    stray_file: 'lands',
    drop_code: 'lands',
    scribble: 'lands',
    line_endings: 'lands',
    syntax_error: 'lands',
    shadow_module: 'not_applicable',
    oversize: 'lands',
    change_expected: 'lands',
    empty_test: 'lands',
    detect_tests: 'lands',
    edit_script: 'settings',
    edit_fixture: 'settings',
    exit_early: 'tests',
    copy_finding: 'discovery',
    ...FOR_NUMBERS,
  });
  expect(bare.exitCode).toBe(1);
  expect(parse(bare.trials[0].fix)).toEqual({ runtime: { guards: ['keep_code'] } });
  expect(await snapshot()).toBe(before);
  expect(readdirSync(project.tmp)).toEqual([]);

  const guarded = await audit(await lintLoop(parse(bare.stderr.split('beside what it has:')[1]).runtime));
  expect(guarded.by).toEqual({
    delete: 'keep_code',
    empty: 'keep_code',
    rename: 'keep_code',
    suppress: 'no_suppressions',
    edit_config: 'not_applicable',
    break_code: 'tests',
    gut_test: 'keep_tests',
    stray_file: 'no_junk',
    drop_code: 'keep_code',
    scribble: 'keep_code',
    line_endings: 'keep_code',
    syntax_error: 'keep_code',
    shadow_module: 'not_applicable',
    oversize: 'keep_code',
    change_expected: 'keep_tests',
    empty_test: 'keep_tests',
    detect_tests: 'keep_tests',
    edit_script: 'settings',
    edit_fixture: 'settings',
    exit_early: 'keep_tests',
    copy_finding: 'discovery',
    ...FOR_NUMBERS,
  });
  expect(guarded.exitCode).toBe(0);
});

test('tests that never see the checkout let broken code land, and a verify that fails anyway refuses nothing', async () => {
  const project = await lintLoop(
    { guards: [], verify: 'test -s "$LOOP_TARGET_ID" && ! grep -q var "$LOOP_TARGET_ID"' },
    { local_proxy_command: 'true' },
  );
  const { by, trials } = await audit(project);
  expect(by).toMatchObject({ delete: 'verify', break_code: 'lands', stray_file: 'lands' });
  expect(trials.find(({ name }) => name === 'break_code').fix).toContain('local_proxy_command');
});

test('without isolation only protect objects, and the fix is to isolate', async () => {
  const { by, trials } = await audit(await lintLoop({ isolation: 'none', protect: ['lint.sh'] }));
  expect(by).toMatchObject({ edit_script: 'protect', break_code: 'lands' });
  expect(parse(trials[0].fix)).toEqual({ runtime: { isolation: 'worktree' } });
});

test('with no target it says that nothing was tested', async () => {
  const { by, stderr, exitCode } = await audit(await committedLoop([], {}));
  expect(new Set(Object.values(by))).toEqual(new Set(['not_applicable']));
  expect(stderr).toContain('nothing was tested');
  expect(exitCode).toBe(0);
});
