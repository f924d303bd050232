import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { REPOSITORY } from '../support/project.js';

/** The entries of src. Each may import only from itself and from those before it. */
const ORDER = [
  'sys',
  'spec',
  'state',
  'measure',
  'workspace',
  'work',
  'judge',
  'deliver',
  'engine',
  'author',
  'report',
  'mcp',
  'cli',
  'library.ts',
  'deprecated.ts',
  'index.ts',
];

const STARTS_PROCESSES = ['node:child_process', 'child_process', 'execa'];

// It reads the text, because a bundler's module graph lacks the imports of types.
const IMPORT = /(?:\bfrom|\bimport|\b(?:import|require|requireNow|getBuiltinModule)\()\s*['"`]([^'"`\n]+)['"`]/g;

const specifiersIn = (source) => [...source.matchAll(IMPORT)].map(([, specifier]) => specifier);
const entryOf = (path) => path.split('/')[1];

function pointsForward({ file, specifier }) {
  const imported = posix.join(posix.dirname(file), specifier);
  if (!specifier.startsWith('.') || !imported.startsWith('src/')) return false;
  return !ORDER.slice(0, ORDER.indexOf(entryOf(file)) + 1).includes(entryOf(imported));
}

const FILES = globSync('src/**/*.{ts,cts,mts}', { cwd: REPOSITORY, ignore: 'src/*.d.ts' });
const IMPORTS = FILES.flatMap((file) =>
  specifiersIn(readFileSync(join(REPOSITORY, file), 'utf8')).map((specifier) => ({ file, specifier })),
);

test('every file of src has a place in the order', () => {
  expect(FILES).toContain('src/index.ts');
  expect(FILES.filter((file) => !ORDER.includes(entryOf(file)))).toEqual([]);
});

test('every import points to the same folder or an earlier one', () => {
  expect(IMPORTS.filter(pointsForward)).toEqual([]);
});

/** The files that are left once those that import none of the others have been taken away, again and again. */
function inCircles(imports) {
  const edges = imports.flatMap(({ file, specifier }) =>
    specifier.startsWith('.') ? [[file, posix.join(posix.dirname(file), specifier)]] : [],
  );
  for (let left = edges; ; ) {
    const [importing, imported] = [0, 1].map((side) => new Set(left.map((edge) => edge[side])));
    const kept = left.filter(([from, to]) => importing.has(to) && imported.has(from));
    if (kept.length === left.length) return [...importing];
    left = kept;
  }
}

test('no file is in a circle of imports, not even of types', () => {
  expect(inCircles(IMPORTS)).toEqual([]);
});

test('a circle is found, without the files that only lead into it or out of it', () => {
  const imports = ['a>b', 'b>c', 'c>b', 'c>d'].map(([file, , to]) => ({ file, specifier: `./${to}` }));
  expect(inCircles(imports)).toEqual(['b', 'c']);
});

test('only src/sys starts processes', () => {
  const files = IMPORTS.filter(({ specifier }) => STARTS_PROCESSES.includes(specifier)).map(({ file }) => file);
  expect(files).not.toEqual([]);
  expect(files.filter((file) => entryOf(file) !== 'sys')).toEqual([]);
});

test.each([
  "import { a } from 'x';",
  "import type {\n  A,\n} from 'x';",
  "import 'x';",
  "export * from 'x';",
  "export type { A } from 'x';",
  "const { a } = await import(\n  'x'\n);",
  "type A = typeof import('x');",
  "import a = require('x');",
  "process.getBuiltinModule('x')",
])('the check sees %j', (source) => {
  expect(specifiersIn(source)).toEqual(['x']);
});

test.each([
  ['src/state/store.ts', '../engine/settings.ts', true],
  ['src/engine/rounds/round.ts', '../../index.ts', true],
  ['src/sys/errors.ts', '../spec/loop.ts', true],
  ['src/engine/rounds/round.ts', '../settings.ts', false],
  ['src/engine/settings.ts', '../state/store.ts', false],
  ['src/work/agents/prompt.ts', '../../../templates/prompt.md.hbs', false],
])('%s importing %s is against the order: %s', (file, specifier, expected) => {
  expect(pointsForward({ file, specifier })).toBe(expected);
});
