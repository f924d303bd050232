import { posix } from 'node:path';
import { type JsonObject, valueAt } from '../../sys/text/json.ts';
import { shellQuote } from '../../sys/text/phrases.ts';
import { overlay } from './overlay.ts';
import { findFiles, hasFile, mentions } from './project-files.ts';
import { hasPythonTests, PYTEST, PYTEST_SPELLINGS, withPythonEnvironment } from './python.ts';
import { hasTestScript } from './test-runners.ts';

/** `allow` is how an agent runs some of the tests. */
const testedBy = (command: string, allow: string[], copy?: string[]): JsonObject => ({
  local_proxy_command: command,
  runtime: { allow, ...(copy && { copy }) },
});

function testsOf(root: string): JsonObject {
  if (hasTestScript(root)) return testedBy('npm test', ['npm test'], ['node_modules']);
  if (hasFile(root, /^Cargo\.toml$/))
    return testedBy('cargo test --workspace --target-dir target --quiet', ['cargo test'], ['/target', 'Cargo.lock']);
  if (hasFile(root, /^go\.mod$/)) return testedBy('go test ./...', ['go test'], ['vendor', 'go.work{,.sum}']);
  if (hasPythonTests(root)) return withPythonEnvironment(testedBy(PYTEST, PYTEST_SPELLINGS, ['.venv']), root);
  if (mentions(root, 'Makefile', /^test\s*:(?!=)/m)) return testedBy('make test', ['make test']);
  const batsFolders = new Set(findFiles(root, '{,test/,tests/}*.bats').map(posix.dirname));
  return batsFolders.size > 0 ? testedBy(`bats ${[...batsFolders].map(shellQuote).join(' ')}`, ['bats']) : {};
}

const allowedBy = (answers: JsonObject): unknown[] => [valueAt(answers, 'runtime.allow') ?? []].flat();

const withAllowOf = (answers: JsonObject, ...sources: JsonObject[]): JsonObject =>
  overlay(answers, { runtime: { allow: sources.flatMap(allowedBy) } });

/** For a preset that suits any language: makes the project's tests its local proxy, with what they need copied. */
export function withProjectTests(answers: JsonObject, root: string): JsonObject {
  const tests = testsOf(root);
  return withAllowOf(overlay(answers, tests), answers, tests);
}

/** For a preset with no local proxy: lets an agent run the project's tests, and copies what they need into a checkout. */
export function allowingProjectTests(answers: JsonObject, root: string): JsonObject {
  const tests = testsOf(root);
  const hasCheckouts = valueAt(answers, 'runtime.isolation') !== undefined;
  return withAllowOf(hasCheckouts ? overlay(answers, { runtime: tests.runtime }) : answers, answers, tests);
}
