import { expect, test } from 'vitest';
import { renderBrief } from '../../../../src/author/artifacts/doc.ts';
import { prepareLoop } from '../../../../src/author/artifacts/loop-files.ts';
import { ANSWERS, createProject } from '../../../support/project.js';

const briefOf = (runtime, fields) =>
  renderBrief(
    prepareLoop({ ...ANSWERS, ...fields, runtime: { agent: 'claude', ...runtime } }, { cwd: createProject().dir }).loop,
  );

test("an agent's prompt says what the guards ban, wherever they are on", () => {
  const withFindings = { target_discovery_command: { run: 'lint', format: 'gnu' }, target_identity_key: 'file' };
  const plain = briefOf({ isolation: 'worktree' });
  for (const banned of ['line endings', '`type: ignore`', 'bare `Any` or alias', '`.pyi`', 'asserts nothing', 'secret'])
    expect(plain).toContain(banned);
  expect(plain).not.toContain('that a finding names');
  expect(briefOf({ isolation: 'worktree' }, withFindings)).toContain('that a finding names');
  for (const runtime of [{ isolation: 'worktree', guards: [] }, { isolation: 'none' }])
    expect(briefOf(runtime)).not.toContain('keep_code');
});
