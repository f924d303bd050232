import { expect, test } from 'vitest';
import { answerLines, ignoredFailure } from '../../../src/spec/commands/script.ts';
import { resolveAnswers } from '../../../src/spec/resolve.ts';
import { symptomOf } from '../../../src/work/symptom.ts';
import { ANSWERS } from '../../support/project.js';

test.each([
  ['! grep -q HACK a\nnpm test', 'line 1 failed, since set -e passes over "!": ! grep -q HACK a'],
  ['cd web && npm test\nnpm run lint', 'line 1 failed, since set -e passes over "&&"'],
  ['# first\n\na &&\n  b\nc', 'line 3 '],
  ['a || b && c\nd', 'line 1 '],
  ['a || ! b\nc', '"!"'],
  ['a\n! b | c; d', 'line 2 '],
  ['for f in *; do\n  ! grep -q HACK "$f"\ndone', 'line 2 '],
  ['ls | while read -r f; do\n  a && b\ndone', 'line 2 '],
  ['if a; then\n  ! b\nfi\nc', 'line 2 '],
  ['case $a in\n  x) b && c ;;\nesac\nd', 'line 2 '],
  ['{\n  a && b\n} >log\nc', 'line 2 '],
  ['f() {\n  ! a\n  b\n}\nf', 'line 2 '],
])('%j could fail unnoticed', (command, message) => {
  expect(ignoredFailure(command)).toContain(message);
});

test.each([
  '! a; b',
  'a\n! b',
  'a\nb && c\n# the end',
  'a &&\n  b',
  '! a || exit 1\nb',
  'a && b || exit 1\nc',
  'grep -q HACK a && exit 1\nb',
  'a && { echo found; exit 1; }\nb',
  'if ! a && b; then c; fi\nd',
  'if a; then b; elif ! c; then d; fi\ne',
  'while ! a; do b; done\nc',
  'if a; then\n  ! b\nelse\n  c && d\nfi',
  '(cd web && npm test)\nb',
  '{\n  a &&\n  b\n} | sort\nc',
  'f() {\n  a && b\n}\nf',
  'x=$(a && b)\nc',
  '[[ ! -f a && -f b ]]\nc',
  "node -e '\n  ! a\n  b && c\n'\nd",
  'cat <<EOF\n! a\nb && c\nEOF\nd',
  'set +e\na && b\nc',
])('%j is accepted', (command) => {
  expect(ignoredFailure(command)).toBeUndefined();
});

test.each([
  ['cd queue\ngrep -l x *', [2]],
  ['cd queue\ngrep -l \\\n  x *\n# the end', [2, 3]],
  ['for d in a b; do\n  grep -l x $d\ndone', [1, 3]],
  ['if a; then\n  cd b\n  grep c\nfi', [1, 3, 4]],
])('nothing is cut short when %j fails on the lines %j', (script, lines) => {
  expect(answerLines(script)).toEqual(lines);
});

test('gates and discoveries are held to it, and a worker is not', () => {
  const run = 'a && b\nc';
  const { errors } = resolveAnswers({
    ...ANSWERS,
    target_discovery_command: [run, { run }],
    local_proxy_command: run,
    runtime: { worker: run, verify: run, checks: [{ name: 'a', run }] },
  });
  expect(errors.map(({ field }) => field)).toEqual([
    'target_discovery_command[0]',
    'target_discovery_command[1].run',
    'local_proxy_command',
    'runtime.verify',
    'runtime.checks[0].run',
  ]);
});

test("a script's symptom is its last words, or else the line that failed", () => {
  expect(symptomOf('no such table\nLine 2 exited 1: ./fix.sh\n')).toBe('no such table');
  expect(symptomOf('Line 2 exited 1: test -f a\n')).toBe('Line 2 exited 1: test -f a');
});
