// Puts a repository's last commits through the four plain guards, by `check --changes`, and prints every refusal.
// Usage, after `npm run build`: node scripts/replay-guards.js REPOSITORY [COMMITS]
import { execFileSync, spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { CLI, ENV, inScratch } from '../bench/measure.js';
import { ANSWERS } from '../test/support/project.js';

const GUARDS = ['keep_code', 'no_suppressions', 'keep_tests', 'no_junk'];

const [repository, limit = '200'] = process.argv.slice(2);
if (!repository || !/^[1-9]\d*$/.test(limit)) {
  console.error('Usage: node scripts/replay-guards.js REPOSITORY [COMMITS]');
  process.exit(2);
}

function git(cwd, ...args) {
  return execFileSync('git', args, { cwd, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] }).trim();
}

/** What the guards have against `commit`, when it is made an uncommitted change to its parent. */
function refusalsOf(commit, cwd, specFile) {
  git(cwd, 'checkout', '--quiet', '--force', '--detach', commit);
  git(cwd, 'reset', '--soft', 'HEAD~');
  const options = { cwd, env: ENV, encoding: 'utf8', maxBuffer: 2 ** 28 };
  const { stdout, stderr } = spawnSync(process.execPath, [CLI, 'check', specFile, '--changes', '--json'], options);
  if (!stdout) throw new Error(`check --changes failed on ${commit}:\n${stderr}`);
  return JSON.parse(stdout).violations;
}

function replay(folder) {
  const [clone, specFile] = [join(folder, 'clone'), join(folder, 'todo.loop.yaml')];
  git(folder, 'clone', '--quiet', '--shared', resolve(repository), clone);
  const runtime = { isolation: 'worktree', guards: GUARDS };
  writeFileSync(specFile, JSON.stringify({ version: 1, root: 'clone', ...ANSWERS, runtime }));
  const log = git(clone, 'log', '--min-parents=1', '--no-merges', `--max-count=${limit}`, '--format=%h %s');
  const commits = log.split('\n').filter(Boolean);
  const refused = [];
  for (const line of commits) {
    const refusals = refusalsOf(line.split(' ')[0], clone, specFile);
    if (refusals.length === 0) continue;
    refused.push(refusals.map(({ by }) => by));
    console.log(line);
    for (const { by, text } of refusals) console.log(`  ${by}: ${text}`);
  }
  const byGuard = GUARDS.map((name) => `${name} ${refused.filter((names) => names.includes(name)).length}`);
  console.log(`Refused ${refused.length} of ${commits.length} commits: ${byGuard.join(', ')}`);
}

try {
  await inScratch(replay);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
