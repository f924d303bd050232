import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { globSync } from 'tinyglobby';
import { textOf } from '../../sys/files/read.ts';
import { lastLines } from '../../sys/text/phrases.ts';
import { reportOf, type TestResult } from '../tests/results.ts';
import type { Format } from './format.ts';

/** Cargo's line before each test program, with the program's first source file and its name, or with a crate's name. */
const HEADING = /^ +(?:Running (?:unittests )?(\S.*?) \(.*\/([^/]+)-[\da-f]{16}\)|Doc-tests (\S+))$/m;
const BEFORE_HEADINGS = /^(?= +(?:Running \S.* \(.*\)|Doc-tests \S+)$)/m;
/** What a test's child process prints may stand before the line, or before its verdict. */
const TEST_LINE = /test (\S+|\S.*? \(line \d+\))(?: - [a-z ]+)? \.\.\. (\w*)/g;
const CAPTURED = /^---- (.+) stdout ----\n([\s\S]*?)(?=^---- |^failures:$)/gm;
const FAILED_NAMES = /^failures:\n((?: {4}.+\n)+)\ntest result: /gm;
const DOCTEST = /^(.+?) - (.*?) ?\(line \d+\)$/;

/** The first source file of a test program, from the root. Cargo gives it from the folder of a package that it does not name. */
function locate(source: string, program: string, manifests: string[], root: string): string | undefined {
  const pathIn = (manifest: string): string => posix.join(posix.dirname(manifest), source);
  const isNamed = (manifest: string): boolean =>
    [...textOf(root, manifest).matchAll(/^name\s*=\s*"(.+)"/gm)].some(
      ([, name]) => name?.replaceAll('-', '_') === program,
    );
  const candidates = manifests.filter((manifest) => existsSync(join(root, pathIn(manifest))));
  const manifest = candidates.length === 1 ? candidates[0] : candidates.find(isNamed);
  return manifest && pathIn(manifest);
}

/** The file of the innermost module in a path such as `cart::tests::adds` that has one. */
function moduleFile(start: string, test: string, root: string): string {
  const modules = test.split('::').slice(0, -1);
  const paths = modules.map((_, index) => posix.join(posix.dirname(start), ...modules.slice(0, index + 1)));
  return (
    paths.flatMap((path) => [`${path}.rs`, `${path}/mod.rs`]).findLast((file) => existsSync(join(root, file))) ?? start
  );
}

function casesIn(section: string, manifests: string[], root: string): TestResult[] {
  const [, source, program = '', crate = program] = HEADING.exec(section) ?? [];
  const start = source && locate(source, program, manifests, root);
  const captured = new Map([...section.matchAll(CAPTURED)].map(([, test, output]) => [test, output]));
  const failed = new Set([...section.matchAll(FAILED_NAMES)].flatMap(([, names = '']) => names.trim().split(/\n +/)));
  const hasCrashed = /^running \d+ tests?$/m.test(section) && !/^test result: /m.test(section);
  const cases = [...section.replace(CAPTURED, '').matchAll(TEST_LINE)].map(([, test = '', verdict]): TestResult => {
    const [, documented, item] = DOCTEST.exec(test) ?? [];
    const hasFailed = verdict === 'FAILED' || failed.has(test) || (hasCrashed && verdict !== 'ok');
    return {
      name: [crate, documented ? `doctest of ${item || crate}` : test].filter(Boolean).join(' > '),
      file: documented ?? (start && moduleFile(start, test, root)),
      status: verdict === 'ignored' ? 'skipped' : hasFailed ? 'failed' : 'passed',
      message: captured.get(test),
    };
  });
  if (!hasCrashed) return cases;
  return [...cases, { name: crate, file: start, status: 'failed', message: lastLines(section, 20), failsToLoad: true }];
}

/** What `cargo test 2>&1` prints, without --quiet. A test is named after its crate. */
export const cargoTest: Format = {
  read(text, root) {
    const manifests = globSync('**/Cargo.toml', { cwd: root, deep: 4, ignore: ['**/{node_modules,target,vendor}/**'] });
    return reportOf(text.split(BEFORE_HEADINGS).flatMap((section) => casesIn(section, manifests.sort(), root)));
  },
};
