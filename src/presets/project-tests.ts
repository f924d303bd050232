import { posix } from 'node:path';
import type { JsonObject } from '../text/json.ts';
import { shellQuote } from '../text/phrases.ts';
import { overlay } from './overlay.ts';
import { findFiles, hasFile, mentions } from './project-files.ts';
import { hasPythonTests, PYTEST, withPythonEnvironment } from './python.ts';
import { hasTestScript } from './test-runners.ts';

const testedBy = (command: string, copy?: string[]): JsonObject => ({
  local_proxy_command: command,
  runtime: copy ? { copy } : {},
});

function testsOf(root: string): JsonObject {
  if (hasTestScript(root)) return testedBy('npm test', ['node_modules']);
  if (hasFile(root, /^Cargo\.toml$/))
    return testedBy('cargo test --workspace --target-dir target --quiet', ['/target', 'Cargo.lock']);
  if (hasFile(root, /^go\.mod$/)) return testedBy('go test ./...', ['vendor', 'go.work{,.sum}']);
  if (hasPythonTests(root)) return withPythonEnvironment(testedBy(PYTEST, ['.venv']), root);
  if (mentions(root, 'Makefile', /^test\s*:(?!=)/m)) return testedBy('make test');
  const batsFolders = new Set(findFiles(root, '{,test/,tests/}*.bats').map(posix.dirname));
  return batsFolders.size > 0 ? testedBy(`bats ${[...batsFolders].map(shellQuote).join(' ')}`) : {};
}

/** For a preset that suits any language: makes the project's tests its local proxy, with what they need copied. */
export const withProjectTests = (answers: JsonObject, root: string): JsonObject => overlay(answers, testsOf(root));
