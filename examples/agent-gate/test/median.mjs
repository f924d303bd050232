import assert from 'node:assert/strict';
import { test } from 'node:test';
import { median } from '../src/median.mjs';

test('the median of unsorted numbers', () => assert.equal(median([10, 2, 9]), 9));
