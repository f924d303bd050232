import { tmpdir } from 'node:os';
import { expect, test } from 'vitest';
import { refusalOf } from '../../../../src/work/agents/acp/permissions.ts';
import { errorFrom, Updates } from '../../../../src/work/agents/acp/updates.ts';

const cwd = import.meta.dirname;
const powers = { access: 'write', cwd, allow: ['npm test', 'bin/fix'], commands: ['lint "$(ls)" >out'] };
const may = (tool, changes) => refusalOf(tool, { ...powers, ...changes }) === undefined;

test.each([
  ['npm test', true],
  ['npm test -- a.js', true],
  ['./bin/fix a', true],
  ['cd web && npm test 2>&1 | tail -20', true],
  ['lint "$(ls)" >out', true],
  [['bash', '-lc', 'npm test'], true],
  [['npm', 'test'], true],
  [`npm test -- -t 'a; b > c' -g "d|e"`, true],
  ['npm tests', false],
  ['npm test "$(rm a)"', false],
  ['npm test "a"; rm "a"', false],
  ["npm test \\'; rm a \\'", false],
  ["npm test # '\nrm a # '", false],
  ['npm test; rm a', false],
  ['npm test & rm a', false],
  ['npm test\nrm a', false],
  ['npm test $(rm a)', false],
  ['npm test `rm a`', false],
  ['npm test >a', false],
  ['npm test >/dev/null/../a', false],
  ['lint "$(ls)" >out; rm a', false],
  ['tail a', false],
  ['', false],
])('a writer may run %j: %s', (command, expected) => {
  const tool = { kind: 'execute', rawInput: { command } };
  expect([may(tool), may(tool, { access: 'read' })]).toEqual([expected, false]);
});

test.each([
  ['edit', [`${cwd}/a`], true, false],
  ['delete', ['..a'], true, false],
  ['move', ['a', '../a'], false, false],
  ['edit', [`${cwd}-other/a`], false, false],
  ['edit', [], false, false],
  ['read', ['a'], true, true],
  ['read', ['/etc/hosts'], false, false],
  ['fetch', [], false, false],
  ['switch_mode', [], false, false],
  [undefined, ['a'], false, false],
])('a call of the kind %s on %j is open to a writer: %s, and to a reader: %s', (kind, paths, ...expected) => {
  const tool = { kind, locations: paths.map((path) => ({ path })) };
  expect([may(tool), may(tool, { access: 'read' })]).toEqual(expected);
});

test('the folder of the result file may be written', () => {
  expect(may({ kind: 'edit', content: [{ type: 'diff', path: `${tmpdir()}/result` }] }, { folder: tmpdir() })).toBe(
    true,
  );
});

test.each([
  [-32000, 'Authentication required', 'login'],
  [-32603, 'Internal error: API Error: Request rejected (429)', 'quota'],
  [429, 'Try again later.', 'quota'],
  [-32603, 'Internal error: 503 from upstream', 'outage'],
  [-32603, 'The prompt is too long: 500,429 tokens', 'request'],
])('the error %i, "%s", is of the kind %s', (code, message, kind) => {
  expect(errorFrom(Object.assign(new Error(message), { code })).kind).toBe(kind);
});

test('a running total is counted once, also in a later call that goes on from it', () => {
  const costs = [];
  const note = ({ usage }) => costs.push(usage.cost_usd);
  const total = (amount, currency = 'USD') => ({ sessionUpdate: 'usage_update', cost: { amount, currency } });
  const first = new Updates('one', {}, note);
  for (const update of [total(1), total(3), total(900, 'JPY')]) first.add(update);
  for (const amount of [4, 2]) new Updates('two', { after: { conversation: 'one' } }, note).add(total(amount));
  expect(costs).toEqual([1, 2, 1, 2]);
});
