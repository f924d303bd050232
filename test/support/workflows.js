import { expect } from 'vitest';
import { parse } from 'yaml';
import { FIX } from './loops.js';
import { createProject } from './project.js';

export const WORKFLOW = '.github/workflows/todo-loop.yml';

const GH = { target_discovery_command: 'gh pr list --limit 500 --json number', target_identity_key: 'number' };

/** The loops whose workflows are tested. The command tier checks what each does, and the external tier lints it. */
export const LOOPS = {
  diagnostic: { answers: { ...GH, write_mode: 'diagnostic_only', workflow: { permissions: { packages: 'write' } } } },
  agent: {
    answers: { ...GH, write_mode: 'choose_each_run', runtime: { agent: 'claude' } },
    files: { 'package-lock.json': '{}' },
  },
  dependent: {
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
  plain: { answers: { runtime: { worker: FIX } } },
  worktree: {
    answers: {
      runtime: { worker: `[ $LOOP_TARGET_ID = b ] || ${FIX}`, isolation: 'worktree', max_rounds: 1 },
      fail_condition_rule: { threshold: 2 },
      workflow: { install: 'create-loop --version' },
    },
    files: { 'todo/a': '', 'todo/b': '' },
  },
};

export async function withWorkflow({ answers, files }) {
  const project = createProject(files);
  await project.sh('git init -q');
  await project.generate(answers);
  const { exitCode, all } = await project.cli(['workflow']);
  expect(exitCode, all).toBe(0);
  return { project, said: all, workflow: parse(project.read(WORKFLOW)) };
}
