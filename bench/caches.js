import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CLI, inScratch, median, printRatio, time } from './measure.js';

const MODULES = 200;
const GATES = 6;

const times = (amount, make) => Array.from({ length: amount }, (_, index) => make(index));

/** Generated projects, in which the first modules each have one finding, on a line that says BAD. */
const TOOLS = {
  clippy: {
    run: 'cargo clippy --workspace --all-targets --target-dir target --message-format json -- --cap-lints warn',
    format: 'cargo',
    cache: 'target',
    files: {
      'Cargo.toml': '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
      'src/lib.rs': times(MODULES, (n) => `pub mod m${n};\n`).join(''),
    },
    functions: 5,
    moduleAt: (n) => `src/m${n}.rs`,
    code: (f) =>
      `pub fn f${f}(items: &[u32]) -> Vec<String> {\n    items.iter().map(|n| (n + ${f + 1}).to_string()).collect()\n}\n`,
    finding: 'pub fn bad() -> u32 { return 1; } // BAD\n',
    fix: 's/return 1; } .. BAD/1 }/',
  },
  mypy: {
    run: 'mypy --no-pretty --show-error-codes .',
    format: 'gnu',
    cache: '.mypy_cache',
    files: { 'shop/__init__.py': '' },
    functions: 30,
    moduleAt: (n) => `shop/m${n}.py`,
    code: (f) => `def f${f}(items: list[int]) -> list[str]:\n    return [str(n + ${f}) for n in items]\n`,
    finding: 'bad: int = "1"  # BAD\n',
    fix: 's/"1" .*BAD/1/',
  },
};

function createProject(cwd, tool, extra = {}) {
  const modules = times(MODULES, (n) => [
    tool.moduleAt(n),
    times(tool.functions, tool.code).join('') + (n < GATES ? tool.finding : ''),
  ]);
  const files = {
    '.gitignore': `${tool.cache}\nCargo.lock\n`,
    ...tool.files,
    ...Object.fromEntries(modules),
    ...extra,
  };
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), text);
  }
  const script = `git init -q && git config user.name Bench && git config user.email bench@example.com &&
    git config commit.gpgSign false && git add -A && git commit -qm Start`;
  time(['bash', '-c', script], { cwd });
}

/** A gate is timed from the end of its worker to the end of its discovery. The next worker waits, so that each has one change. */
function loopFor(tool, notes) {
  const now = 'date +%s%3N';
  const note = `if [ -e ${notes}/since ]; then echo $(($(${now}) - $(cat ${notes}/since))) >>${notes}/gates; rm ${notes}/since; fi`;
  return {
    version: 2,
    root: '..',
    loop_name: 'Findings',
    loop_slug: 'findings',
    goal: 'The tool reports nothing.',
    motivation: 'It is timed.',
    target_scope: 'Files with findings',
    target_discovery_command: { run: `trap '${note}' EXIT; ${tool.run}`, format: tool.format },
    target_identity_key: 'file',
    success_criteria: ['The file keeps its code'],
    human_only_blockers: [],
    evidence_sources: [],
    fail_condition_rule: { threshold: 1 },
    local_proxy_command: 'none',
    write_mode: 'worker_owned_writes',
    runtime: {
      isolation: 'worktree',
      cache: [tool.cache],
      writable: [notes],
      worker: `while [ -e ${notes}/since ]; do sleep 0.2; done; sed -i '${tool.fix}' "$LOOP_TARGET_ID"; ${now} >${notes}/since`,
    },
  };
}

function ownWarmRun(cwd, tool) {
  createProject(cwd, tool);
  const run = () => time(['bash', '-c', `${tool.run}; [ $? -le 1 ]`], { cwd });
  run();
  const runs = times(GATES, (n) => {
    time(['sed', '-i', tool.fix, tool.moduleAt(n)], { cwd });
    return run();
  });
  return median(runs);
}

export default async function benchmarkCaches() {
  for (const [name, tool] of Object.entries(TOOLS)) {
    await inScratch((folder) => {
      const [cwd, notes] = [join(folder, 'project'), join(folder, 'notes')];
      mkdirSync(notes);
      createProject(cwd, tool, { 'loops/findings.loop.yaml': JSON.stringify(loopFor(tool, notes)) });
      time([process.execPath, CLI, 'run'], { cwd });
      const gates = readFileSync(join(notes, 'gates'), 'utf8').trim().split('\n').map(Number);
      const peer = { peer: 'its warm run', peerValue: ownWarmRun(join(folder, 'own'), tool) };
      printRatio({ name: `a gate of ${name}, after the first run`, value: median(gates), ...peer, atMost: 1.5 });
    });
  }
}
