// Puts a repository's last bug fixes, cut down to their source files, through the four plain guards, and prints every refusal.
// A commit is a bug fix if its subject says so and it changes a test.
// Usage, after `npm run build`: node scripts/replay-guards.js REPOSITORY [COMMITS]
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { build } from 'rolldown';

const GUARDS = ['keep_code', 'no_suppressions', 'keep_tests', 'no_junk'];
/** What a loop that fixes a bug is given. It names no code. */
const FAILING_TEST = { file: 'test/bug', test: 'shows the bug', rule: 'test-failed', message: '' };

const [repository, limit = '100'] = process.argv.slice(2);
if (!repository || !/^[1-9]\d*$/.test(limit)) {
  console.error('Usage: node scripts/replay-guards.js REPOSITORY [COMMITS]');
  process.exit(2);
}

/** A module that the library does not export. It is built in dist/, where it finds the guards' thread. */
async function load(name) {
  const file = `dist/replay-${name}.js`;
  await build({ input: `src/judge/guards/${name}.ts`, platform: 'node', output: { file } });
  const module = await import(pathToFileURL(file));
  rmSync(file);
  return module;
}
const { violationsOf } = await load('built-in');
const { contentOf } = await load('changed-files');
const { isSourceFile, isTestData, isTestFile } = await load('file-kinds');

const git = (...args) => execFileSync('git', ['-C', repository, ...args], { maxBuffer: 2 ** 28 });

/** Rust's unit tests are in the source file, as modules or as functions. */
const RUST_TESTS = /^#\[(?:cfg\(test\)|test)\]\s*(?:#\[.*\]\s*)*(?:mod|fn) .*\{$[\s\S]*?^\}$/gm;

function versionOf(path, mode, id) {
  if (!mode.startsWith('100')) return undefined;
  const blob = git('cat-file', 'blob', id);
  const tests = path.endsWith('.rs') ? String(blob).match(RUST_TESTS)?.join() : undefined;
  const bytes = tests ? Buffer.from(String(blob).replace(RUST_TESTS, '')) : blob;
  return { size: bytes.length, isExecutable: mode === '100755', tests, ...contentOf(path, bytes) };
}

/** Empty for a commit that changes no test. */
function sourceFilesOf(commit) {
  const listing = String(git('diff-tree', '-r', '-z', '--no-commit-id', commit));
  const changed = [...listing.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w\0(.*?)\0/g)];
  const isOfTests = (path) => isTestFile(path) || isTestData(path);
  const files = changed
    .filter(([, , , , , path]) => isSourceFile(path) && !isOfTests(path))
    .map(([, modeBefore, mode, idBefore, id, path]) => ({
      path,
      before: versionOf(path, modeBefore, idBefore),
      after: versionOf(path, mode, id),
    }));
  const changesTest =
    changed.some(([, , , , , path]) => isOfTests(path)) ||
    files.some(({ before, after }) => after?.tests && after.tests !== before?.tests);
  return changesTest ? files : [];
}

const log = String(git('log', '--min-parents=1', '--no-merges', '--format=%h %s')).split('\n');
const results = [];
for (const line of log.filter((each) => /\b(fix(e[sd])?|bug(fix)?)\b/i.test(each))) {
  const files = sourceFilesOf(line.split(' ')[0]);
  if (files.length === 0) continue;
  const context = { files, ownFiles: [FAILING_TEST.file], findings: [FAILING_TEST] };
  const refusals = [];
  for (const name of GUARDS)
    for (const { text } of await violationsOf({ guard: { name }, checksSyntax: name === 'keep_code', ...context }))
      refusals.push({ by: name, text });
  if (refusals.length > 0) console.log([line, ...refusals.map(({ by, text }) => `  ${by}: ${text}`)].join('\n'));
  if (results.push(refusals.map(({ by }) => by)) === Number(limit)) break;
}
const byGuard = GUARDS.map((name) => `${name} ${results.filter((names) => names.includes(name)).length}`);
console.log(`Refused ${results.filter(({ length }) => length).length} of ${results.length}: ${byGuard.join(', ')}`);
// The presets for failing tests have the other three.
console.log(
  `Without no_suppressions: ${results.filter((names) => names.some((name) => name !== 'no_suppressions')).length}`,
);
