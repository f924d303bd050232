import { expect, test } from 'vitest';
import { mentionedIn } from '../../../src/sys/text/mentions.ts';

const FILES = ['src/lib/util.sh', 'lib/parse.js', 'lib/dates/__init__.py', 'debug.log'];

test.each([
  ['main.sh: line 1: src/lib/util.sh: No such file or directory', ['src/lib/util.sh']],
  ["+import parse from './lib/parse';", ['lib/parse.js']],
  ["ModuleNotFoundError: No module named 'lib.dates'", ['lib/dates/__init__.py']],
  ['cannot parse util.sh', ['src/lib/util.sh']],
  ['the utility failed while debugging', []],
])('the ignored files that %j names', (text, expected) => {
  expect(mentionedIn(text, FILES)).toEqual(expected);
});
