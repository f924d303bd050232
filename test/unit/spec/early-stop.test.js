import { expect, test } from 'vitest';
import { completed } from '../../../src/spec/early-stop.ts';

const UNCAPPED = '--max-issues-per-linter=0 --max-same-issues=0 --uniq-by-line=false';

test.each([
  ['gh pr list --json number | jq .', undefined, 'gh pr list --limit 1000 --json number | jq .'],
  ['gh pr list -L 5\nids=$(gh issue ls)', undefined, 'gh pr list -L 5\nids=$(gh issue ls --limit 1000)'],
  ["gh search issues 'a --limit 3'", undefined, "gh search issues --limit 1000 'a --limit 3'"],
  ['golangci-lint run ./...', 'gnu', `golangci-lint run ${UNCAPPED} ./...`],
  ['bin/golangci-lint run --max-same-issues 5', 'gnu', `bin/golangci-lint run ${UNCAPPED}`],
  ['pnpm -r run types', 'tsc', 'pnpm -r --no-bail run types'],
  ['cargo test 2>&1', 'cargo_test', 'cargo test --no-fail-fast 2>&1'],
  ['pytest -x --maxfail=2 -q', 'junit', 'pytest -q'],
  ['npx vitest run --bail 1', 'jest', 'npx vitest run'],
])('%j, in the format %s, is completed to %j', (run, format, whole) => {
  expect(completed({ run, format })).toBe(whole);
  expect(completed({ run: whole, format })).toBe(whole);
});

test.each([
  ["# it's like gh pr list\necho 'gh pr list'"],
  ['gh pr list \\\n  --limit 9'],
  ['golangci-lint run --max-issues-per-linter 0 --max-same-issues 0 --uniq-by-line=false'],
  ['gh pr list --repo $(cat repo) --limit 9'],
  ['pnpm -r ls --json'],
  ['pytest --maxfail=0', 'junit'],
  ['jest --bail=0', 'jest'],
])('%j is left as it is', (run, format) => {
  expect(completed({ run, format })).toBe(run);
});
