import { renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { idsOf, loopWith } from '../../support/inspectors.js';

const HOSTILE = `~/it's “a” ‘b’ $(touch marker) \`x\` \\' {{y}} \\`;
const json = (command, key = 'id') => ({ target_discovery_command: command, target_identity_key: key });

/** Between them, these take each branch of the template both ways. */
const LOOPS = {
  plain: {},
  evidence: { ...json('ls'), evidence_sources: { name: 'Log', command: 'cat log' }, write_mode: 'diagnostic_only' },
  selected: {
    ...json({ run: 'ls --limit 5', select: 'a.b' }),
    fail_condition_rule: { threshold: 1, group_by: 'target' },
  },
  probe: { target_discovery_command: 'ls --limit 5', runtime: { probe: 'true', state_file: '../rows.jsonl' } },
  hostile: {
    loop_name: `shellcheck ${HOSTILE}\ntouch marker`,
    ...json([{ run: `echo ${HOSTILE}`, select: HOSTILE, ok_exit_codes: [0, 1] }, `a\nb ${HOSTILE}`], [HOSTILE, 'b.c']),
    evidence_sources: { name: HOSTILE, command: HOSTILE },
    fail_condition_rule: { threshold: 2, group_by: HOSTILE },
    local_proxy_command: HOSTILE,
    runtime: { probe: 'true', mutable_state: [`-${HOSTILE}`], state_file: `a${HOSTILE}` },
  },
};

const NOT_ON_MACOS = [
  /\b(declare|local|typeset) -\w*[Agnlu]/,
  /\b(mapfile|readarray|coproc|globstar|lastpipe|inherit_errexit|BASHPID|EPOCH\w+)\b/,
  /\$\{\w+(,|\^|@|\[-)/,
  /\$\{\w+\[[@*]\]/, // An empty array is unbound in bash 3.2.
  /&>>|\|&|;;?&|\bwait -n|\[ -v |\{\w+\}[<>]|\bread [^\n]*-[Ni] /,
  /(^|[;|&(] *)(timeout|flock|setsid|realpath|tac|stat|seq) /m,
  /readlink -f|sed -[ir]|grep -P|head -\w -|date -d|cp -\w*[aT]/,
];

const projects = {};
const driverOf = (name) => projects[name].read('loops/todo-driver.sh');

beforeAll(async () => {
  for (const [name, answers] of Object.entries(LOOPS)) projects[name] = await loopWith(answers);
}, 60_000);

test.for(Object.keys(LOOPS))('the %s driver is clean, portable and tied to no machine', async (name) => {
  const { all, exitCode } = await projects[name].exec('shellcheck', ['loops/todo-driver.sh']);
  expect({ all, exitCode }).toEqual({ all: '', exitCode: 0 });
  for (const construct of NOT_ON_MACOS) expect(driverOf(name)).not.toMatch(construct);
  expect(driverOf(name)).not.toContain(projects[name].dir);
});

test('a driver has no code for a feature that its loop does not use', () => {
  for (const feature of ['sqlite3', 'for_target', 'def selected', 'def dig', 'is_wrapper', 'did not start', 'proxy:']) {
    expect(driverOf('hostile')).toContain(feature);
    expect(driverOf('plain')).not.toContain(feature);
  }
});

test('hostile text is shown as typed, and never run by the driver itself', async () => {
  const project = projects.hostile;
  const { exitCode, stdout } = await project.exec('loops/todo-driver.sh', ['--help']);
  expect([exitCode, stdout]).toEqual([0, expect.stringContaining(`${HOSTILE} touch marker`)]);
  expect(stdout).toContain('--skip-local-check');
  const { stderr } = await project.exec('loops/todo-driver.sh');
  expect(stderr).toContain(`Discovery failed: echo ${HOSTILE}`);
  expect(project.exists('marker')).toBe(false);
});

test('it works from any folder, through a link, after the project has moved', async () => {
  const project = await loopWith();
  const moved = `${project.dir} (moved)`;
  renameSync(project.dir, moved);
  symlinkSync(join(moved, 'loops/todo-driver.sh'), join(project.home, 'link'));
  const { stdout } = await project.exec('./link', ['--json'], { cwd: project.home, env: { CDPATH: '/' } });
  expect(JSON.parse(stdout).cwd).toBe(moved);
  expect(idsOf(JSON.parse(stdout))).toEqual(['a']);
});
