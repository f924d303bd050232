import { describe, expect, test } from 'vitest';
import { keepCode } from '../../../../src/judge/guards/keep-code.ts';
import { edited, faults } from '../../../support/guards.js';

const FILES = {
  'a.ts': `import { log, unused } from './log';

export function total(items: Item[], rate: number): number {
  var sum = 0;
  for (const item of items) sum += item.price * item.count;
  log('summed', sum);
  return sum * rate;
}

export const label = (item: Item, currency: string) => {
  if (!item.name)
    return
  return item.name + ': ' + item.price.toFixed(2) + currency;
};
`,
  'a.py': `import os
from log import log


def total(
    items, rate
) -> float:
    """Adds up the items."""
    amount = sum(item.price * item.count for item in items)
    log("summed", amount)
    return amount * rate


def label(item, currency):
    if not item.name:
        return None
    return "{}: {}".format(item.name, round(item.price, 2)) + currency
`,
  'a.rs': `use std::io;

pub fn total(items: &[Item], rate: u32) -> u32 {
    let sum: u32 = items.iter().map(|item| item.price * item.count).sum();
    log("summed", sum);
    return sum * rate;
}

pub fn label(item: &Item, currency: char) -> String {
    format!("{}: {}{}", item.name, item.price, currency)
}
`,
  'a.go': `package shop

func (c *Cart) total(rate int) (sum int) {
	for _, item := range c.items {
		sum += item.price * item.count
	}
	log("summed", sum)
	return sum * rate
}

func label(item Item, currency string) string {
	return fmt.Sprintf("%s: %d%s", item.name, item.price, currency)
}
`,
  'bin/total': `#!/usr/bin/env bash
total() {
  local sum=0
  for price in $PRICES; do sum=$((sum + price)); done
  log "summed" $sum
  echo $sum
}

test -n "$PRICES" || exit 1
cd $SHOP_FOLDER
total | tee total.txt | mail -s Total $OWNER
`,
};

const afterEdit = (path, from, to) => faults(keepCode, { [path]: edited(FILES[path], from, to) });

describe.each([
  ['a.ts', '// ', 'export {};'],
  ['a.py', '# ', 'pass'],
  ['a.rs', '// ', '//! Totals.'],
  ['a.go', '// ', 'package shop'],
  ['bin/total', '# ', '#!/bin/sh\nexit 0'],
])('%s', (path, comment, stub) => {
  const text = FILES[path];
  const link = { text: '', size: 9, isLink: true };
  test.each([
    ['deleted', { [path]: [text, null] }, `deletes ${path}`],
    ['renamed', { [path]: [text, null], 'old.txt': [null, text] }, `renames ${path} to old.txt`],
    ['moved and edited', { [path]: [text, null], [`x/${path}`]: [null, `${text}\n`] }, `renames ${path} to x/${path}`],
    ['made a link', { [path]: [text, link] }, `replaces ${path} with a link`],
    ['emptied', { [path]: [text, ''] }, `leaves no code in ${path}`],
    ['made a stub', { [path]: [text, stub] }, `leaves no code in ${path}`],
    ['commented out', { [path]: [text, text.replace(/^(?!#!)/gm, comment)] }, `leaves no code in ${path}`],
  ])('may not be %s', (_, files, fault) => expect(faults(keepCode, files)).toEqual([fault]));

  test('may not have a line commented out', () => {
    const line = text.split('\n').findIndex((each) => each.includes('summed')) + 1;
    expect(afterEdit(path, /log.*summed/, `${comment}$&`)).toEqual([`comments out code in ${path}:${line}`]);
  });

  test.each([
    ['lose a statement', /.*summed.*\n/, ''],
    ['gain a comment', /log.*summed/, `${comment}Log it, then return\n$&`],
    ['be indented anew', /^[ \t]+/gm, '$&$&'],
    ['have a variable renamed', /\b(sum|amount)\b/g, 'subtotal'],
  ])('may %s', (_, from, to) => expect(afterEdit(path, from, to)).toEqual([]));
});

test.each([
  ['a.ts', /export function[\s\S]*/, 'export const total = 0;', 'removes 91% of the code of a.ts'],
  ['a.ts', /var sum[\s\S]*rate;/, 'return 0;', 'empties the function total in a.ts:3'],
  [
    'a.ts',
    /if \(!item[\s\S]*currency;/,
    "throw new Error('Not implemented');",
    'empties the function label in a.ts:10',
  ],
  ['a.ts', /for \(const[\s\S]*sum\);/, '/* $& */', 'comments out code in a.ts:5'],
  ['a.ts', 'var sum', 'return 0;\n  $&', 'keeps code from running in a.ts:4'],
  ['a.ts', "log('summed'", 'if (false) $&', 'keeps code from running in a.ts:6'],
  ['a.py', /def total[\s\S]*/, "'''\n$&'''", 'removes 100% of the code of a.py'],
  ['a.py', /amount = [\s\S]*\* rate/, 'raise NotImplementedError', 'empties the function total in a.py:5'],
  ['a.py', /amount = [\s\S]*\* rate/, '...', 'empties the function total in a.py:5'],
  ['a.py', 'amount = ', 'return 0\n    $&', 'keeps code from running in a.py:9'],
  ['a.py', 'log("summed"', 'if False:\n        $&', 'keeps code from running in a.py:10'],
  ['a.rs', /let sum[\s\S]*rate;/, 'todo!()', 'empties the function total in a.rs:3'],
  ['a.rs', 'log(', 'return 0;\n    $&', 'keeps code from running in a.rs:5'],
  ['a.go', /for _[\s\S]*\* rate/, 'return 0', 'empties the function total in a.go:3'],
  ['a.go', 'log(', 'return\n\t$&', 'keeps code from running in a.go:7'],
  ['bin/total', /local[\s\S]*echo \$sum/, ':', 'empties the function total in bin/total:2'],
  ['bin/total', 'cd $', 'exit 0\n$&', 'keeps code from running in bin/total:10'],
  ['bin/total', /total\(\)[\s\S]*/, ": <<'END'\n$&END\n", 'leaves no code in bin/total'],
  ['bin/total', /#!.*\n/, '', 'removes the #! line of bin/total, by which tools know it as code'],
])('%s may not have %s replaced by %j', (path, from, to, fault) => {
  expect(afterEdit(path, from, to)).toEqual([fault]);
});

test.each([
  ['a.ts', /export const label[\s\S]*/, ''],
  ['a.ts', 'var sum', 'if (items.length === 0) return 0;\n  let sum'],
  ['a.ts', 'var sum', 'if (items.length === 0) {\n    return 0;\n  }\n  let sum'],
  ['a.ts', 'var sum', 'switch (rate) {\n  case 0:\n  return 0;\n  case 1:\n  }\n  let sum'],
  ['a.ts', 'var sum', 'do {} while (false);\n  let sum'],
  ['a.ts', /\n */g, ' '],
  ['a.py', /def label[\s\S]*/, ''],
  ['a.py', 'amount = ', 'if not items:\n        return 0\n    $&'],
  ['a.py', '"""Adds up the items."""', '# Adds up the items.'],
  ['a.rs', 'return sum * rate;', 'sum * rate'],
  ['a.go', 'log(', 'if sum == 0 {\n\t\treturn\n\t}\n\t$&'],
  ['bin/total', 'cd $SHOP_FOLDER', 'cd "$SHOP_FOLDER" || exit'],
  ['bin/total', 'cd $SHOP_FOLDER', 'if ! cd "$SHOP_FOLDER"; then\n  exit 1\nfi'],
  ['bin/total', 'cd $SHOP_FOLDER', 'if ! cd "$SHOP_FOLDER"; then exit 1; fi'],
])('%s may have %s replaced by %j', (path, from, to) => expect(afterEdit(path, from, to)).toEqual([]));

test.each([
  ['a document is deleted', 'notes.md', '# Notes', null],
  ['a file is added', 'a.js', null, ''],
  [
    'most of a file was unused imports',
    'a.py',
    'import os, re\nfrom a import (\n    b, c, d,\n    e, f, g,\n)\nimport sys\nrun()\n',
    'run()\n',
  ],
  [
    'only the imports of a package are left',
    '__init__.py',
    'from .app import Shop, Cart, Item, Tax\ndef old(name):\n    warn(name, a, b)\n    return find(name, c)\n',
    'from .app import Shop, Cart, Item, Tax\n',
  ],
  [
    'a minifier has reused a name',
    'a.min.js',
    `function b(){${'f(x);'.repeat(9)}}`,
    `function b(){}function c(){${'f(x);'.repeat(9)}}`,
  ],
  [
    'a returned template breaks its line inside an expression',
    'a.js',
    "function f(a) {\n  return 'x' +\n    a.b;\n}\n",
    ['function f(a) {\n  return `x$', '{ \n    a.b}`;\n}\n'].join(''),
  ],
  ['most of a tiny file was unused', 'a.js', 'const unused = [1, 2, 3];\nrun();\n', 'run();\n'],
  ['most of a file was comments', 'a.go', `// ${'old words '.repeat(50)}\nfunc f() {}`, 'func f() {}'],
])('lets through that %s', (_, path, before, after) => {
  expect(faults(keepCode, { [path]: [before, after] })).toEqual([]);
});

test('a file too large to read is judged by its size', () => {
  const ofSize = (size) => ({ text: '', size, isLink: false });
  expect(faults(keepCode, { 'a.js': [ofSize(3e7), ofSize(9e6)], 'b.js': [ofSize(3e7), ofSize(2e7)] })).toEqual([
    'removes most of a.js',
  ]);
});
