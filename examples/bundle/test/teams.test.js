import assert from 'node:assert/strict';
import { test } from 'node:test';
import { byTeam } from '../src/index.js';

test('players are grouped under the title of their team', () => {
  const players = [{ team: 'red-kites' }, { team: 'red kites' }];
  assert.deepEqual(byTeam(players), { 'Red Kites': players });
});
