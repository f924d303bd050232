import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { migrate, SPEC_VERSION } from '../../../src/spec/migrate.ts';
import { readAnswersFile } from '../../../src/spec/read.ts';
import { resolveAnswers } from '../../../src/spec/resolve.ts';
import { RunState } from '../../../src/state/journal/state.ts';
import { withoutNestedSteps } from '../../../src/work/steps/fingerprint.ts';
import { REPOSITORY } from '../../support/project.js';

// Each folder holds specs as a release saved them in that version, and is never edited.
const SPECS = join(REPOSITORY, 'test/fixtures/specs');
const stored = (name) => readAnswersFile(join(SPECS, name));

test.each(globSync('*/*.yaml', { cwd: SPECS }))('%s opens, and is migrated once', (name) => {
  const { errors, answers } = resolveAnswers(stored(name));
  expect([errors, answers.version]).toEqual([[], SPEC_VERSION]);
  expect(migrate({ ...answers, version: undefined })).toEqual({ ...answers, version: undefined });
});

test("a released preset's script carries on after a failure, and a user's own does not", () => {
  const given = { ...stored('1/npm-audit.loop.yaml'), local_proxy_command: 'npm test\nnpm run lint' };
  expect(migrate(given)).toMatchObject({
    target_discovery_command: `set +e\n${given.target_discovery_command}`,
    local_proxy_command: given.local_proxy_command,
  });
});

test("a released preset's blocker stays silent about a target that is no file", () => {
  const [{ when }] = migrate(stored('1/eslint.loop.yaml')).human_only_blockers;
  expect(when).toBe('grep -qs -- @generated "$LOOP_TARGET_ID"');
});

test('a released preset may edit the settings that its job needs, and no others', () => {
  expect(migrate(stored('1/npm-audit.loop.yaml')).runtime.may_edit).toEqual(['package.json', 'package-lock.json']);
  expect(migrate(stored('1/eslint.loop.yaml')).runtime.may_edit).toBeUndefined();
});

test.each([
  [{ version: 1 }, 'none'],
  [{ version: 1, runtime: { worker: 'a', isolation: null } }, 'none'],
  [{ version: 1, runtime: { isolation: 'scratch' } }, 'scratch'],
  [{ version: 1, runtime: { land: { to: 'branch' } } }, undefined],
  [{ version: 1, runtime: { guards: [], approve: false } }, 'none'],
  [{ version: 2, runtime: {} }, undefined],
  [{ runtime: {} }, undefined],
])('%j gets the isolation %s', (given, isolation) => {
  expect(migrate(given).runtime.isolation).toBe(isolation);
});

test('a loop step that carried on because of its condition says so, and its saved results still match', () => {
  const step = { repeat_until: { if: 'last.ok', max: 3, do: [{ run: 'a' }] } };
  const [migrated] = migrate({ version: 1, runtime: { steps: [step] } }).runtime.steps;
  expect(migrated.repeat_until.on_error).toBe('continue');
  expect(withoutNestedSteps(migrated)).toEqual(withoutNestedSteps(step));
});

test('the answers in a journal are migrated as the spec is, so an upgrade is no change of plan', () => {
  const answers = stored('1/eslint.loop.yaml');
  const state = new RunState();
  state.apply({ type: 'run_started', at: '2026-01-02T03:04:05Z', run: 'a', answers });
  expect(state.opening.answers).toEqual(resolveAnswers(answers).answers);
});
