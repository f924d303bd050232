import { existsSync, mkdirSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';

export const REPOSITORY = fileURLToPath(new URL('../..', import.meta.url));
export const CLI = join(REPOSITORY, 'dist/cli.cjs');

/** Complete answers for a loop named `todo`, whose targets are the files in `todo/`. */
export const ANSWERS = {
  loop_name: 'Clear the to-do folder',
  loop_slug: 'todo',
  goal: 'The to-do folder is empty.',
  motivation: 'Files pile up there.',
  target_scope: 'The files in todo/',
  target_discovery_command: 'ls todo',
  target_identity_key: 'line',
  success_criteria: ['The file has been dealt with and removed'],
  human_only_blockers: [],
  evidence_sources: [],
  fail_condition_rule: { threshold: 3, group_by: ['target', 'symptom'] },
  local_proxy_command: 'none',
  write_mode: 'worker_owned_writes',
};

/** A scratch folder with its own HOME and TMPDIR, and nothing of the caller's environment but PATH. */
export function createProject(files = {}) {
  const base = mkdtempSync(join(process.env.TEST_SCRATCH, 'p'));
  const [dir, home, tmp] = ['project', 'home', 'tmp'].map((name) => join(base, name));
  for (const folder of [dir, home, tmp]) mkdirSync(folder);
  writeFileSync(
    join(home, '.gitconfig'),
    '[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n',
  );
  // The machine's pytest plugins would triple the time of each start.
  const env = { PATH: process.env.PATH, HOME: home, TMPDIR: tmp, LANG: 'C.UTF-8', PYTEST_DISABLE_PLUGIN_AUTOLOAD: '1' };

  const project = {
    dir,
    home,
    tmp,
    env,
    path: (name) => join(dir, name),
    exists: (name) => existsSync(join(dir, name)),
    read: (name) => readFileSync(join(dir, name), 'utf8'),
    lines: (name) => (project.exists(name) ? project.read(name).split('\n').filter(Boolean) : []),
    /** Text that starts with `#!` is made executable. */
    write(name, content) {
      mkdirSync(dirname(join(dir, name)), { recursive: true });
      writeFileSync(join(dir, name), content, { mode: String(content).startsWith('#!') ? 0o755 : 0o644 });
    },
    /** Never rejects: look at `exitCode`, `stdout`, `stderr` and `all`. */
    exec: (file, args = [], options = {}) =>
      execa(file, args, {
        cwd: dir,
        reject: false,
        all: true,
        extendEnv: false,
        ...(options.input === undefined && { stdin: 'ignore' }),
        ...options,
        env: { ...env, ...options.env },
      }),
    cli: (args = [], options = {}) => project.exec(process.execPath, [CLI, ...args], options),
    async sh(script) {
      return (await project.exec('bash', ['--norc', '-euo', 'pipefail', '-c', script], { reject: true })).stdout;
    },
    /** Generates `loops/todo.*` with the built command. */
    async generate(overrides = {}, args = []) {
      const input = JSON.stringify({ ...ANSWERS, ...overrides });
      return project.cli(['--answers', '-', '--force', ...args], { input, reject: true });
    },
    /** Writes only the spec, which is all that `run` and `check` need. */
    writeSpec(overrides = {}) {
      const spec = { version: 1, root: '..', ...ANSWERS, ...overrides };
      project.write(`loops/${spec.loop_slug}.loop.yaml`, JSON.stringify(spec, null, 2));
    },
    ledger: (slug = 'todo') => project.lines(`.loop/${slug}/ledger.jsonl`).map((line) => JSON.parse(line)),
  };
  for (const [name, content] of Object.entries(files)) project.write(name, content);
  return project;
}

/** Lets scripts in the project call `create-loop`. */
export function withCommandOnPath(project) {
  const bin = mkdtempSync(join(project.home, 'bin'));
  symlinkSync(CLI, join(bin, 'create-loop'));
  project.env.PATH = bin + delimiter + project.env.PATH;
  return project;
}

/** Polls until `condition` gives something truthy, and returns that. */
export async function until(condition, timeoutMs = 90_000) {
  for (const deadline = Date.now() + timeoutMs; Date.now() < deadline; await sleep(25)) {
    const value = await condition();
    if (value) return value;
  }
  throw new Error(`Still not true after ${timeoutMs} ms: ${condition}`);
}
