import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { idsOf, inspectWithAll } from '../../support/inspectors.js';
import { createProject, REPOSITORY, withCommandOnPath } from '../../support/project.js';
import { accepts } from '../../support/published-schemas.js';

const bin = (name) => join(REPOSITORY, 'node_modules/.bin', name);
const PASSING = '<testsuite><testcase name="a"/></testsuite>';

async function check(command, files = {}, key = 'file') {
  const project = createProject(files);
  project.writeSpec({ target_discovery_command: command, target_identity_key: key });
  const result = await project.cli(['check', '--json']);
  return {
    project,
    exitCode: result.exitCode,
    stderr: result.stderr,
    report: result.stdout && JSON.parse(result.stdout),
  };
}

test("ESLint's findings are counted by check, the driver, the summary and the doc", async () => {
  const project = withCommandOnPath(
    createProject({
      'eslint.config.mjs': 'export default [{ rules: { "no-var": "error", eqeqeq: "error", "no-empty": "warn" } }];',
      'a.js': 'var a, b;\nvar c;\nif (a == b) {}\n',
      'b.js': 'var d; // eslint-disable-line no-var\n',
      'c.js': 'let (',
    }),
  );
  const command = { run: `${bin('eslint')} --format json`, format: 'eslint' };
  const generated = await project.generate({ target_discovery_command: command, target_identity_key: 'file' }, [
    '--sample',
  ]);
  expect(generated.all).toContain('4 findings: 2 no-var, 1 eqeqeq, 1 syntax-error');
  expect(project.read('loops/todo.md')).toContain('4 findings: 2 `no-var`, 1 `eqeqeq`');
  expect(await project.exec('shellcheck', ['loops/todo-driver.sh'])).toMatchObject({ all: '', exitCode: 0 });

  const [checked, driven] = await inspectWithAll(project, ['--target', 'c.js']);
  expect(checked.report).toMatchObject({
    finding_count: 4,
    findings_by_rule: [
      { rule: 'no-var', count: 2 },
      { rule: 'eqeqeq', count: 1 },
      { rule: 'syntax-error', count: 1 },
    ],
    targets: [
      { id: 'a.js', finding_count: 3 },
      { id: 'c.js', finding_count: 1 },
    ],
    inspected: [{ record: { file: 'c.js', findings: [{ file: 'c.js', line: 1, fatal: true }] } }],
  });
  expect(accepts('check-report', checked.report)).toBe(true);
  expect(checked.stderr).toContain('Findings: 4\n  2  no-var\n');
  expect(checked.stderr).toContain('a.js  (findings: 3)');
  expect({ ...driven, name: 'check' }).toEqual(checked);

  const alone = await project.exec('bash', ['loops/todo-driver.sh'], { env: { PATH: '/usr/bin:/bin' } });
  expect(alone).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('create-loop is not on PATH') });
});

test('tsc: a syntax error is said to hide the rest', async () => {
  const files = { 'tsconfig.json': '{}', 'a.ts': 'export const a: string = 1;', 'b.ts': 'let b = (;' };
  const { report, stderr } = await check({ run: `${bin('tsc')} --noEmit`, format: 'tsc' }, files);
  expect(idsOf(report)).toEqual(['b.ts']);
  expect(stderr).toContain('there may be more than is listed');
});

test('Vitest: a report file is read, and nothing of it is left', async () => {
  const run = `${bin('vitest')} run --globals --no-cache --reporter=junit --outputFile=out/deep/junit.xml`;
  const files = {
    'a.test.js': 'test("ok", () => {}); test("bad", () => { throw new Error("no"); });',
    'b.test.js': 'let (',
  };
  const { project, report } = await check({ run, format: 'junit', report: 'out/deep/junit.xml' }, files, 'test');
  expect(idsOf(report).sort()).toEqual(['b.test.js', 'bad']);
  expect(project.exists('out')).toBe(false);
});

test("pytest's dotted names lead to files, and a report that was there before stays", async () => {
  const run = `cp ${join(REPOSITORY, 'test/fixtures/formats/pytest.xml')} junit.xml; exit 1`;
  const { project, report } = await check(
    { run, format: 'junit', report: 'junit.xml' },
    { 'py/test_sum.py': '', 'junit.xml': PASSING },
  );
  expect(idsOf(report)).toEqual(['py/test_sum.py']);
  expect(readdirSync(project.dir)).toContain('junit.xml');
});

test.each([
  ['grep -rn TODO src', ['src/a']],
  ['grep -rn FIXME src', []],
  ['echo "a.c:1:2: warning: unused" >&2', ['a.c']],
  ['echo "a.py:1: error: Invalid syntax  [syntax]"; exit 2', ['a.py']],
])('gnu: %s lists %j', async (run, ids) => {
  expect(idsOf((await check({ run, format: 'gnu' }, { 'src/a': 'TODO\n' })).report)).toEqual(ids);
});

test.each([
  [{ run: 'grep -rn TODO src missing', format: 'gnu' }, 'exited 2'],
  [{ run: 'echo "bad config" >&2; exit 1', format: 'gnu' }, 'no finding in the format gnu'],
  [{ run: '{ echo "bad config" >&2; exit 1; } >out', format: 'gnu', report: 'out' }, 'no finding in the format gnu'],
  [{ run: 'echo "bad config" >out; exit 1', format: 'gnu', report: 'out' }, 'no finding in the format gnu'],
  [{ run: 'echo []; exit 1', format: 'eslint' }, 'no finding in the format eslint'],
  [{ run: 'no-such-runner', format: 'junit' }, 'installed and on PATH'],
  [{ run: `echo '${PASSING}'; exit 1`, format: 'junit' }, 'no finding in the format junit'],
  [{ run: 'true', format: 'junit', report: 'old.xml' }, 'stale'],
  [{ run: 'true', format: 'junit', report: 'new.xml' }, 'wrote no report to new.xml'],
  [{ run: 'head -c 30 old.xml >new.xml', format: 'junit', report: 'new.xml' }, 'cut short'],
  [{ run: 'dd of=new.xml bs=1 count=0 seek=300000000', format: 'junit', report: 'new.xml' }, 'past 256 MiB'],
])('%j is a failed discovery', async (command, problem) => {
  const { project, exitCode, stderr, report } = await check(command, { 'src/a': 'TODO\n', 'old.xml': PASSING });
  expect({ exitCode, report }).toEqual({ exitCode: 1, report: '' });
  expect(stderr).toContain(problem);
  expect(project.exists('new.xml')).toBe(false);
});
