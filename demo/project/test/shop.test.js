import assert from 'node:assert/strict';
import { test } from 'node:test';
import { total } from '../src/cart.js';
import { discounted } from '../src/discount.js';
import { item } from '../src/item.js';
import { dollars } from '../src/money.js';

test('two teas at half price', () => {
  assert.equal(dollars(discounted(total([item('tea', 450, 2)]), 'HALF')), '$4.50');
});
