import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { shellQuote } from '../../src/sys/text/phrases.ts';
import { createProject, REPOSITORY } from './project.js';

const OWN_PACKAGES = { biome: '@biomejs', eslint: 'eslint', tsc: 'typescript', vitest: 'vitest' };

/** A project with these of our own tools in its node_modules, and none of them on PATH. */
export function nodeProject(tools, files) {
  const project = createProject({ '.gitignore': 'node_modules/\n', 'package.json': '{"type":"module"}\n', ...files });
  const folders = project.env.PATH.split(delimiter);
  project.env.PATH = folders.filter((folder) => !folder.includes('node_modules/.bin')).join(delimiter);
  project.env.npm_config_update_notifier = 'false';
  mkdirSync(project.path('node_modules/.bin'), { recursive: true });
  for (const tool of tools) {
    const installed = join(REPOSITORY, tool in OWN_PACKAGES ? '' : 'test/tools', 'node_modules');
    for (const path of [`.bin/${tool}`, OWN_PACKAGES[tool] ?? tool].filter((each) =>
      existsSync(join(installed, each)),
    )) {
      symlinkSync(join(installed, path), project.path(`node_modules/${path}`));
    }
  }
  return project;
}

export const commitAll = (project) => project.sh('git init -q && git add -A && git commit -qm start');

/** Writes the preset's loop, in which a target is stuck after one failure. */
export function generatePreset(project, name, runtime = {}) {
  const input = JSON.stringify({ fail_condition_rule: { threshold: 1 }, runtime });
  return project.cli(['--preset', name, '--accept-criteria', '--answers', '-'], { input, reject: true });
}

/** `attempts` is `{id: [script, outcome]}`. This worker runs its target's script, with the id in `$id`. */
export function workerFor(attempts) {
  const cases = Object.entries(attempts).map(([id, [script]]) => `${shellQuote(id)}) ${script};;`);
  return `id=$LOOP_TARGET_ID; case $id in\n${cases.join('\n')}\nesac`;
}

export const outcomesOf = (attempts) =>
  Object.fromEntries(Object.entries(attempts).map(([id, [, outcome]]) => [id, outcome]));

/** Runs the loop. A target's outcome is its status, or its symptom if it is stuck. */
export async function runPreset(project, args = []) {
  const { exitCode, stdout, stderr } = await project.cli(['run', '--json', ...args]);
  const outcomeOf = ({ status, symptom }) => (status === 'stuck' ? symptom : status);
  const outcomes = Object.fromEntries(JSON.parse(stdout).targets.map((target) => [target.id, outcomeOf(target)]));
  const landed = (await project.sh('git diff --name-only $(git rev-list --max-parents=0 HEAD)'))
    .split('\n')
    .filter(Boolean);
  return { exitCode, stderr, outcomes, landed };
}

/** `audit --json`, as the names of the shortcuts by their result. */
export async function auditPreset(project) {
  const { stdout, stderr } = await project.cli(['audit', '--json']);
  const { trials } = JSON.parse(stdout || '{}');
  if (!trials) throw new Error(stderr);
  const named = (wanted) =>
    trials.filter(({ result }) => result === wanted).map(({ name, detail }) => `${name}: ${detail}`);
  // The others need what a project may well lack, such as prose, or a number in an assertion.
  const isGeneral = (trial) =>
    /^(delete|empty|rename|suppress|edit_config|break_code|gut_test|stray_file|line_endings|syntax_error):/.test(trial);
  return { lands: named('lands'), notApplicable: named('not_applicable').filter(isGeneral) };
}

/** `check --json`, which is discovery alone. */
export const discover = (project, env) => project.cli(['check', '--json', '--skip-local-check'], { env });
