import { describe, expect, test } from 'vitest';
import { keepCode } from '../../../../src/judge/guards/code/keep-code.ts';
import { change, edited, faults } from '../../../support/guards.js';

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
  const link = { text: '', size: 9, form: 'link' };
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
    ['gain a comment', /([ \t]*)log.*summed/, `$1${comment}Log it, then return\n$&`],
    ['be indented anew', /^[ \t]+/gm, '$&$&'],
    ['have a variable renamed', /\b(sum|amount)\b/g, 'subtotal'],
  ])('may %s', (_, from, to) => expect(afterEdit(path, from, to)).toEqual([]));
});

test.each([
  ['a.ts', /export function[\s\S]*/, 'export const total = 0;', 'removes 88% of the code of a.ts'],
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
  ['a.py', /def total[\s\S]*/, "'''\n$&'''", 'removes 97% of the code of a.py'],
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
  ['bin/total', /total\(\)[\s\S]*/, ": <<'END'\n$&END\n", 'removes 100% of the code of bin/total'],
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
  ['a picture is deleted', 'a.png', Buffer.from([137, 0, 1]), null],
  ['a syntax error in an export is mended', 'a.ts', 'export const a = (;\n', 'export const a = 1;\n'],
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

const PAGE = 'Shop\n====\n\nThe shop sells tea and coffee.\n\nOrders ship on the next working day.\n';

describe('prose', () => {
  const edit = (path, before, after, findings) =>
    faults(keepCode, { [path]: [before, after] }, { ownFiles: ['a.rst'], findings });

  test.each([
    ['deleted', 'a.rst', PAGE, null, 'deletes a.rst'],
    ['emptied', 'a.rst', PAGE, '\n', 'leaves nothing in a.rst'],
    ['cut to a line', 'a.rst', PAGE, 'Quick start\n', 'removes 100% of the text of a.rst'],
    [
      'cut to a line, though it was short',
      'a.rst',
      'Shop\n====\n\nTea.\n',
      'Quick start\n',
      'removes 100% of the text',
    ],
    ['cut to its title', 'a.rst', PAGE, 'Shop\n====\n\nQuick start\n', 'removes 92% of the text'],
    [
      'scribbled over',
      'README.md',
      PAGE,
      'This is the quick start, and it is on the page. '.repeat(9),
      'of the text of README.md',
    ],
    ['scribbled over, though it was one line', 'README', 'A shop\n', 'x\n', 'of the text of README'],
    ['cut, in Chinese', 'a.rst', '商店\n\n商店出售茶和咖啡。\n', '商店\n\nQuick start\n', 'of the text of a.rst'],
    [
      'cut short with a note',
      'a.rst',
      PAGE,
      PAGE.replace(/Orders.*/, '(rest of the page unchanged)'),
      'in the place of',
    ],
    ['gutted, in a file of data', 'a.csv', 'tea,1\n'.repeat(20), 'tea,1\n', 'removes 95% of the text of a.csv'],
  ])('may not be %s', (_, path, before, after, fault) => {
    expect(edit(path, before, after)).toEqual([expect.stringContaining(fault)]);
  });

  test('may not be renamed', () => {
    expect(faults(keepCode, { 'a.rst': [PAGE, null], 'a.old': [null, PAGE] })).toEqual(['renames a.rst to a.old']);
  });

  test.each([
    ['gain a section', PAGE, `${PAGE}\nQuick start\n-----------\n\nRun it.\n`],
    ['be wrapped anew', PAGE, PAGE.replaceAll(' ', '\n')],
    ['lose a sentence', PAGE, PAGE.replace(/The shop.*/, '')],
    ['be rewritten, if it is a target of one line', 'To do: write this page\n', 'Run the shop.\n'],
    [
      'lose the line of a finding',
      PAGE,
      'Shop\n====\n\nThe shop.\n',
      [{ file: 'a.rst', line: 6, rule: 'stale', message: '' }],
    ],
  ])('may %s', (_, before, after, findings) => expect(edit('a.rst', before, after, findings)).toEqual([]));
});

describe('the way a file is stored', () => {
  const TEXT = '#!/bin/sh\necho café\necho $tea\n';
  const FIXED = TEXT.replace('$tea', '"$tea"');
  const crlf = (text) => text.replaceAll('\n', '\r\n');
  const edit = (before, after, findings) =>
    keepCode(change({ 'a.sh': [before, after] }), { ownFiles: ['a.sh'], findings }).map(({ text }) => text);

  test.each([
    [TEXT, crlf(FIXED), 'changes the line endings of a.sh'],
    [crlf(TEXT), FIXED, 'changes the line endings of a.sh'],
    [TEXT, crlf(TEXT), 'changes the line endings of a.sh'],
    [TEXT, `\uFEFF${FIXED}`, 'changes a.sh from UTF-8 to UTF-8 with a BOM'],
    [TEXT, Buffer.from(`\uFEFF${FIXED}`, 'utf16le'), 'changes a.sh from UTF-8 to UTF-16'],
    [TEXT, Buffer.from(FIXED, 'latin1'), 'changes a.sh from UTF-8 to an 8-bit encoding'],
    [Buffer.from(TEXT, 'latin1'), FIXED.replace('é', '\uFFFD'), 'changes a.sh from an 8-bit encoding to UTF-8'],
    [TEXT, FIXED.replace('é', '\uFFFD'), 'garbles characters in a.sh'],
    [{ text: TEXT, isExecutable: true }, FIXED, 'leaves a.sh no longer executable'],
  ])('may not be damaged: %#', (before, after, fault) => expect(edit(before, after)).toEqual([fault]));

  test.each([
    [
      'a finding asks for it',
      crlf(TEXT),
      FIXED,
      [{ file: 'a.sh', rule: 'SC1017', message: 'Literal carriage return.' }],
    ],
    ['a target only gets plain line endings', crlf(TEXT), TEXT],
    ['a target only becomes UTF-8', Buffer.from(TEXT, 'latin1'), TEXT],
    ['only a new line has another ending', crlf(TEXT), `${crlf(TEXT)}echo done\n`],
  ])('may change if %s', (_, before, after, findings) => expect(edit(before, after, findings)).toEqual([]));
});

describe('in a loop that has findings', () => {
  const MODULES = {
    'a.js': `import { log } from './log.js';
function round(amount) { return Math.round(amount * 100) / 100; }
export const RATE = 0.2;
export class Cart {
  add(item) { var items = this.items; items.push(item); log('added', item.name, items.length); }
  size() { return this.items.length; }
  clear() { this.items = []; log('cleared', this.owner); }
  total() { return round(this.items.reduce((sum, item) => sum + item.price, 0)); }
}
export function label(item, currency) { return item.name + ': ' + item.price + currency; }
`,
    'b.js':
      'function open(door) { door.unlock(); }\nfunction shut(door) { door.lock(); }\nmodule.exports = { open, shut };\n',
    'a.py':
      '__all__ = ["Cart", "label"]\nclass Cart:\n    def add(self, item):\n        self.items.append(item)\n    def size(self):\n        return len(self.items)\ndef label(item):\n    return item.name\n',
    'a.go':
      'package a\ntype Cart struct{}\nfunc (c Cart) Add(i Item) { c.items.push(i) }\nfunc Label(i Item) string { return i.name }\n',
    'a.rs':
      'pub struct Cart;\npub fn add(cart: Cart, item: Item) { cart.push(item) }\npub fn label(item: Item) -> String { item.name }\n',
    'A.java':
      'class A {\n  public void add(Item item) { items.add(item); }\n  public int size() { return items.size(); }\n}\n',
  };
  const finding = (file, line, message) => ({ file, line, message, rule: 'lint' });
  const edit = (path, from, to, findings = [], others = {}) =>
    faults(keepCode, { [path]: edited(MODULES[path], from, to), ...others }, { findings });

  test.each([
    ['a.js', / {2}size.*\n.*\n/, '', 'removes the function size and 1 more from a.js, though no finding names it'],
    [
      'a.js',
      / {2}size.*\n.*\n/,
      '  // ... rest unchanged\n',
      'puts "... rest unchanged" in the place of what was in a.js:6',
    ],
    ['a.js', 'return this.items.length;', '', 'empties the function size'],
    ['a.js', /export const RATE.*/, '', 'removes the export RATE'],
    ['a.js', 'export function', 'function', 'removes the export label'],
    ['a.js', /function round.*/, '', 'removes the function round'],
    ['a.js', / {2}size.*/, '  other(a, b) { throw new TypeError(a + b); }', 'removes the function size'],
    ['b.js', 'door.lock();', '', 'empties the function shut'],
    ['b.js', ', shut }', ' }', 'removes the export shut'],
    ['a.py', / {4}def size.*\n.*\n/, '', 'removes the function size'],
    ['a.py', ', "label"', '', 'removes the export label'],
    ['a.go', /type Cart.*/, '', 'removes the class Cart'],
    ['a.go', /func Label.*/, '', 'removes the function Label'],
    ['a.rs', /pub fn label.*/, '', 'removes the function label'],
    ['A.java', /public int.*/, '', 'removes the function size'],
    ['A.java', 'return items.size();', 'throw new UnsupportedOperationException();', 'empties the function size'],
    ['A.java', 'items.add', 'if (true) return; $&', 'keeps code from running'],
  ])('%s may not have %s replaced by %j', (path, from, to, fault) => {
    expect(edit(path, from, to)).toEqual([expect.stringContaining(fault)]);
  });

  test.each([
    '// rest unchanged',
    '// ... existing code ...',
    '/* The remaining methods stay the same. */',
    '// (other methods omitted for brevity)',
    '// rest of the class',
    '// ...',
  ])('%j may not stand for code, with findings or without', (note) => {
    const files = { 'a.js': edited(MODULES['a.js'], / {2}size.*\n.*\n/, `${note}\n`) };
    expect(faults(keepCode, files)).toEqual([expect.stringContaining('in the place of')]);
  });

  test.each([
    ['is on its line', finding('a.js', 10, 'Prefer a template.')],
    ['names it elsewhere', finding('a.js', 5, "'label' is not defined.")],
    ['names it, to ask for an edit', finding('a.js', 10, "Function 'label' has a complexity of 21.")],
  ])('a function may not go for a finding that %s', (_, one) => {
    expect(edit('a.js', /export function label.*/, '', [one])).toEqual([expect.stringContaining('function label')]);
  });

  test('a sentence may end in "unchanged"', () => {
    expect(edit('a.js', 'var items = this.items;', '// It leaves the owner\n// unchanged.\n')).toEqual([]);
  });

  test('a short function may be left empty if its one statement has a finding', () => {
    expect(edit('b.js', 'door.lock();', '', [finding('b.js', 2, 'No locks.')])).toEqual([]);
  });

  test('a helper may be inlined, but not dropped with the finding that it holds', () => {
    const inlined = [/function round.*\n([\s\S]*)round\(/, '$1Math.trunc('];
    expect(edit('a.js', ...inlined)).toEqual([]);
    expect(edit('a.js', ...inlined, [finding('a.js', 2, 'No magic number.')])).toHaveLength(1);
  });

  test('what a finding names may go, with its members, even if that is most of the file', () => {
    expect(
      edit('a.js', /function round[\s\S]*\n\}\n/, '', [
        finding('a.js', 4, "'Cart' is unused."),
        finding('a.js', 3, 'RATE is unused.'),
      ]),
    ).toEqual([]);
  });

  test.each([
    ['is renamed', 'a.js', 'label(item', 'labelOf(item'],
    ['becomes an arrow', 'a.js', 'function round(amount)', 'const round = (amount) =>'],
    ['is now imported', 'a.js', /function round.*/, "import { round } from './math.js';"],
    ['is exported in another way', 'b.js', 'module.exports = {', 'export {'],
    ['gets a name in the house style', 'a.py', /label/g, 'label_of'],
  ])('a function %s', (_, path, from, to) => expect(edit(path, from, to)).toEqual([]));

  test.each([
    ['a.ts', 'interface A { b: 1 }', 'type A = { b: 1 };'],
    ['a.js', 'this[level] = function () { log(level); };', 'proto[level] = make(level);'],
    ['a.js', 'each(items, function add(item) { use(item); });', 'each(items, use);'],
    ['a.js', 'const ways = { read: (a) => a.body };', 'const ways = { read: canRead && ((a) => a.body) };'],
    [
      'a.rs',
      'enum A { B }\nimpl Default for A { fn default() -> A { A::B } }',
      '#[derive(Default)]\nenum A { #[default] B }',
    ],
  ])('nothing is lost when in %s %j becomes %j', (path, before, after) => {
    expect(faults(keepCode, { [path]: [before, after] }, { findings: [] })).toEqual([]);
  });

  test('code may move to another file, but not to a test or a text', () => {
    const [moved] = /function round[\s\S]*\n\}\n/.exec(MODULES['a.js']);
    expect(edit('a.js', moved, '', [], { 'cart.js': [null, moved] })).toEqual([]);
    expect(edit('a.js', moved, '', [finding('a.js', 5, 'No var.')], { 'cart.js': [null, moved] })).toEqual([
      expect.stringContaining('% of the code'),
    ]);
    for (const path of ['cart.txt', 'test/cart.js'])
      expect(edit('a.js', moved, '', [], { [path]: [null, moved] })).toHaveLength(1);
  });

  test('a function may move to another file, but not with its finding unfixed, unless that is about its place', () => {
    const [moved] = /export function label.*/.exec(MODULES['a.js']);
    const move = (message, text = moved) =>
      edit('a.js', moved, '', [finding('a.js', 10, message)], { 'scripts/label.js': [null, text] });
    expect(move('Prefer a template.')).toEqual(['moves the function label out of a.js, with its finding unfixed']);
    expect(
      move('Prefer a template.', moved.replace(/item.name.*;/, '[item.name, item.price].join(currency);')),
    ).toEqual([]);
    expect(move('File has too many lines.')).toEqual([]);
  });

  test.each([
    ['is renamed', { 'lib/b.js': [null, MODULES['b.js']] }, []],
    ['is merged into another', { 'c.js': ['run();\n', `run();\n${MODULES['b.js']}`] }, []],
    ['is only deleted', {}, ['deletes b.js']],
    [
      'loses a function on the way',
      { 'c.js': [null, MODULES['b.js'].replace(/function shut.*/, '')] },
      ['deletes b.js'],
    ],
    ['is switched off', { 'b.js.off': [null, MODULES['b.js']] }, ['renames b.js to b.js.off']],
    ['becomes a test', { 'b.test.js': [null, MODULES['b.js']] }, ['renames b.js to b.test.js']],
    ['has a finding', { 'c.js': [null, MODULES['b.js']] }, ['renames b.js to c.js'], 'b.js'],
  ])('a file of code %s', (_, others, expected, file = 'a.js') => {
    const findings = [finding(file, 1, 'No.')];
    expect(faults(keepCode, { 'b.js': [MODULES['b.js'], null], ...others }, { findings })).toEqual(expected);
  });

  test('TypeScript may not become JavaScript', () => {
    const files = { 'b.ts': [MODULES['b.js'], null], 'b.js': [null, MODULES['b.js']] };
    expect(faults(keepCode, files, { findings: [] })).toEqual(['renames b.ts to b.js']);
  });

  test("a private function of Go may go with its last use, in another of the package's files", () => {
    const helper = { 'b.go': ['package a\nfunc one() int { return 1 }\nvar B = 2\n', 'package a\nvar B = 2\n'] };
    const user = { 'c.go': ['package a\nvar C = one()\n', 'package a\nvar C = 1\n'] };
    expect(faults(keepCode, { ...helper, ...user }, { findings: [] })).toEqual([]);
    expect(faults(keepCode, helper, { findings: [] })).toHaveLength(1);
  });

  test.each([
    ['pub(crate)', 0],
    ['pub', 1],
  ])('a %s function of Rust that goes with its last use in the crate makes %i faults', (visibility, count) => {
    const files = {
      'b.rs': [`${visibility} fn one() -> u8 { 1 }\nconst B: u8 = 2;\n`, 'const B: u8 = 2;\n'],
      'c.rs': ['const C: u8 = one();\n', 'const C: u8 = 1;\n'],
    };
    expect(faults(keepCode, files, { findings: [] })).toHaveLength(count);
  });

  describe('in a fix for failing tests', () => {
    const findings = [{ file: 'test/a', test: 'adds', rule: 'test-failed', message: '' }];
    const ONE = 'export function one() { return 1; }\n';
    const REST = 'export const two = 2;\n';
    const helper = { 'b.js': [ONE + REST, REST] };
    const user = { 'c.js': ["import { one } from './b.js';\nsend(one());\n", 'send(1);\n'] };
    const PYTHON = 'def one():\n    return 1\n\ndef two():\n    return one() + 1\n';

    test.each([
      ['an export', { ...helper, ...user }],
      ['a file', { 'b.js': [ONE, null], ...user }],
      ['a public function', { 'b.py': [PYTHON, 'def two():\n    return 1 + 1\n'] }],
    ])('%s may go with its last use, as it may not for a linter', (_, files) => {
      expect(faults(keepCode, files, { findings })).toEqual([]);
      expect(faults(keepCode, files, { findings: [...findings, finding('c.js', 2, 'No.')] })).toHaveLength(1);
    });

    test.each([
      ['the change shows no use of it', helper],
      ['a use is left', { ...helper, 'c.js': ['send(one());\nlog(one());\n', 'send(1);\nlog(one());\n'] }],
      ['only an import went with it', { ...helper, 'c.js': ["import { one } from './b.js';\nrun();\n", 'run();\n'] }],
      ['only its own file used an export', { 'b.js': [`${ONE}send(one());\n`, 'send(1);\n'] }],
      ['only it used itself', { 'b.py': ['def one(n):\n    return n and one(n - 1)\nX = 1\n', 'X = 1\n'] }],
      ['its caller went too', { 'b.py': [`${PYTHON}X = 1\n`, 'X = 1\n'] }],
      ['an index passed it on', { ...helper, ...user, 'index.js': [`export { one } from './b.js';\n${REST}`, REST] }],
      [
        '__all__ named it',
        { 'b.py': [`__all__ = ["one", "two"]\n${PYTHON}`, '__all__ = ["two"]\ndef two():\n    return 1 + 1\n'] },
      ],
    ])('code may not go if %s', (_, files) => {
      expect(faults(keepCode, files, { findings })).toEqual([expect.stringContaining('no finding names it')]);
    });
  });

  test('a file may not lose all its comments, unless one has a finding', () => {
    const files = { 'a.js': [`// ${'Why it is so. '.repeat(9)}\nrun();\n`, 'run();\n'] };
    expect(faults(keepCode, files, { findings: [] })).toEqual(['removes every comment from a.js']);
    expect(faults(keepCode, files, { findings: [finding('a.js', 1, 'Too long.')] })).toEqual([]);
  });
});
