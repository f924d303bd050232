import { expect, test } from 'vitest';
import { resolveAnswers } from '../../../src/spec/resolve.ts';
import { ANSWERS } from '../../support/project.js';

const resolve = (command, key = 'file') =>
  resolveAnswers({ ...ANSWERS, target_discovery_command: command, target_identity_key: key });
const eslint = { run: 'x', format: 'eslint' };

test.each([
  [{ ...eslint, format: 'eslnt' }, 'file', 'Did you mean "eslint"?'],
  [{ ...eslint, select: 'results' }, 'file', 'Drop select'],
  [{ run: 'x', report: 'out.xml' }, 'file', 'needs a format'],
  [{ ...eslint, report: '../out.json' }, 'file', 'under the root'],
  [[eslint, 'ls'], 'file', 'has no format'],
  [eslint, 'line', 'a format reads findings'],
  [eslint, 'filePath', 'have no "filePath"'],
  [eslint, ['file', 'test'], 'have no "test"'],
])('%j with the key %j is refused', (command, key, message) => {
  expect(resolve(command, key).errors).toMatchObject([{ message: expect.stringContaining(message) }]);
});

const withTests = (local_proxy_command) => resolveAnswers({ ...ANSWERS, local_proxy_command });
const named = { run: 'pytest', format: 'junit', report: 'a.xml' };

test.each([
  ['None', [], undefined],
  ['npm test', [{ run: 'npm test' }], 'npm test'],
  [named, [named], 'pytest'],
  [[named, 'make a'], [named, { run: 'make a' }], "bash -eo pipefail -c pytest &&\nbash -eo pipefail -c 'make a'"],
])('the tests %j are a list of commands, and one script', (given, tests, script) => {
  expect(withTests(given).spec).toMatchObject({ tests, local_proxy_command: script });
});

test.each([
  [{ run: 'x', report: 'a.xml' }, 'needs a format'],
  [{ run: 'x', format: 'eslint' }, 'must be one of junit, jest'],
  [{ ...named, report: '/a.xml' }, 'under the root'],
])('the tests %j are refused', (given, message) => {
  expect(withTests(given).errors).toMatchObject([{ message: expect.stringContaining(message) }]);
});

test.each([
  [{ run: 'x' }, [0]],
  [{ run: 'x', format: 'tsc' }, [0, 1, 2]],
  [{ ...eslint, ok_exit_codes: [0] }, [0]],
])('%j allows the exit codes %j', (command, codes) => {
  expect(resolve(command).spec.target_discovery_command[0].ok_exit_codes).toEqual(codes);
});
