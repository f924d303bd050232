import { expect } from 'vitest';
import { parse } from 'yaml';
import { FIX } from './loops.js';
import { createProject } from './project.js';

export const WORKFLOW = '.github/workflows/todo-loop.yml';

const GH = { target_discovery_command: 'gh pr list --limit 500 --json number', target_identity_key: 'number' };

const landingOn = (to) => ({
  answers: { runtime: { worker: FIX, isolation: 'worktree', guards: [], land: { to } } },
  files: { 'todo/.keep': '', 'todo/a': '' },
});

/** The loops whose workflows are tested. The command tier checks what each does, and the external tier lints it. */
export const LOOPS = {
  diagnostic: { answers: { ...GH, write_mode: 'diagnostic_only', workflow: { permissions: { packages: 'write' } } } },
  agent: {
    answers: { ...GH, write_mode: 'choose_each_run', runtime: { agent: 'claude' } },
    files: { 'package-lock.json': '{}' },
  },
  dependent: {
    hasDefaultInstall: true,
    answers: { write_mode: 'diagnostic_only' },
    files: { 'package-lock.json': JSON.stringify({ packages: { 'node_modules/create-loop': {} } }) },
  },
  hostile: {
    answers: {
      loop_name: 'a: "b" #c ${{ secrets.X }}',
      runtime: {
        steps: [{ for_each: { in: { http: 'https://example.com/?k={{env.KEY}}' }, do: [{ run: FIX }] } }],
        state_file: 'state/[a].jsonl',
      },
      workflow: { setup: 'echo "a: #b"\n# ${{ secrets.X }}', schedule: '*/30 * * * *' },
    },
  },
  plain: { answers: { runtime: { worker: FIX } }, hasDefaultInstall: true },
  sandboxed: { answers: { runtime: { agent: 'codex', isolation: 'worktree', sandbox: 'auto' } } },
  weekly: {
    answers: {
      ...GH,
      write_mode: 'choose_each_run',
      runtime: { worker: FIX, isolation: 'worktree' },
      workflow: { schedule: '0 3 * * 1' },
    },
    files: { '.nvmrc': 'v18\n' },
  },
  branch: landingOn('branch'),
  pullRequests: landingOn('pull_requests'),
  worktree: {
    answers: {
      runtime: { worker: `[ $LOOP_TARGET_ID = b ] || ${FIX}`, isolation: 'worktree', guards: [], max_rounds: 1 },
      fail_condition_rule: { threshold: 2 },
    },
    files: { 'todo/a': '', 'todo/b': '' },
  },
};

/** Unless it `hasDefaultInstall`, a loop names its own install, which saves packing create-loop. */
export async function withWorkflow({ answers, files, hasDefaultInstall }) {
  const project = createProject(files);
  await project.sh('git init -q -b main');
  await project.generate(
    hasDefaultInstall ? answers : { ...answers, workflow: { install: 'create-loop --version', ...answers.workflow } },
  );
  const { exitCode, all } = await project.cli(['workflow']);
  expect(exitCode, all).toBe(0);
  return { project, said: all, workflow: parse(project.read(WORKFLOW)) };
}
