import { expect, test } from 'vitest';
import { cargo } from '../../../src/measure/formats/cargo.ts';
import { createProject } from '../../support/project.js';

const span = (file_name, line_start, expansion = null) => ({
  file_name,
  line_start,
  column_start: 1,
  is_primary: true,
  expansion,
});
const said = (level, code, ...spans) => ({
  reason: 'compiler-message',
  message: { level, message: 'It is wrong', code: code && { code }, spans },
});
const finished = (success) => ({ reason: 'build-finished', success });
const read = (lines, root = '/project') => cargo.read(lines.map((line) => JSON.stringify(line)).join('\n'), root);

test('a lint is one finding, however many builds report it, and a summary is none', () => {
  const lint = said('warning', 'clippy::ptr_arg', span('src/lib.rs', 3));
  expect(read([{ reason: 'compiler-artifact' }, lint, lint, said('warning', null), finished(true)])).toEqual({
    findings: [{ file: 'src/lib.rs', line: 3, rule: 'clippy::ptr_arg', message: 'It is wrong', fatal: false }],
    isCutShort: false,
  });
});

test('an error is fatal, and cuts the list short', () => {
  expect(read([said('error', null, span('src/lib.rs', 1)), finished(false)])).toMatchObject({
    findings: [{ rule: 'error', fatal: true }],
    isCutShort: true,
  });
});

test("a finding in another crate's macro belongs to the file that calls it", () => {
  const inMacro = span('/rustc/library/core/src/macros/mod.rs', 40, { span: span('src/main.rs', 7) });
  expect(read([said('warning', 'unused', inMacro), finished(true)]).findings).toMatchObject([
    { file: 'src/main.rs', line: 7 },
  ]);
});

test("from a member's folder, paths are still read as the workspace's", () => {
  const project = createProject({ 'cart/src/lib.rs': '' });
  const { findings } = read(
    [said('warning', 'unused', span('cart/src/lib.rs', 1)), finished(true)],
    project.path('cart'),
  );
  expect(findings).toMatchObject([{ file: project.path('cart/src/lib.rs') }]);
});

test.each([
  ['is cut off', [said('warning', 'unused', span('src/lib.rs', 1))], 'ended before the build did'],
  ['fails in a build script', [said('warning', 'unused', span('build.rs', 1)), finished(false)], 'could not build'],
  ['prints nothing', [], "where Cargo's JSON was expected"],
])('a run that %s cannot be read', (_, lines, message) => {
  expect(() => read(lines)).toThrow(message);
});
