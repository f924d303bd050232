import { renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { withoutChecksum } from '../../../src/author/artifacts/checksum.ts';
import { shellQuote } from '../../../src/sys/text/phrases.ts';
import { idsOf, loopWith } from '../../support/inspectors.js';
import { ANSWERS, createProject, withCommandOnPath } from '../../support/project.js';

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
  findings: {
    ...json({ run: `true\nshellcheck ${HOSTILE}x`, format: 'findings' }, 'file'),
    local_proxy_command: 'shellcheck a',
  },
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

const MARK = '# ======== The rest is the same in every driver. ========';

test("after the mark, every driver is the same, and before it stand only the loop's own commands", () => {
  const parts = Object.keys(LOOPS).flatMap((name) =>
    name === 'findings' ? [] : [withoutChecksum(driverOf(name)).split(MARK)],
  );
  expect(new Set(parts.map(([, shared]) => shared)).size).toBe(1);
  for (const feature of ['loop_evidence', 'loop_state', 'loop_probe', 'loop_tests']) {
    expect(parts.at(-1)[0]).toContain(feature);
    expect(parts[0][0]).not.toContain(feature);
  }
});

test("a queue's commands are in the first 70 lines, exactly as they were typed", async () => {
  const project = createProject();
  await project.cli(['--preset', 'sqlite-queue', '--accept-criteria'], { reject: true });
  const spec = parse(project.read('loops/sqlite-queue.loop.yaml'));
  const [own] = project.read('loops/sqlite-queue-driver.sh').split(MARK);
  expect(own.split('\n').length).toBeLessThanOrEqual(70);
  for (const command of [spec.target_discovery_command, spec.evidence_sources[0].command, spec.runtime.probe])
    expect(own).toContain(`\n${command}`);
});

test('a command cannot end its here-document', async () => {
  const project = await loopWith({ target_discovery_command: 'cat <<BASH\nBASH_\n}\nBASH\necho last' });
  const { stdout } = await project.exec('loops/todo-driver.sh', ['--json']);
  expect(idsOf(JSON.parse(stdout))).toEqual(['BASH_', '}', 'last']);
});

test.for(['plain', 'findings'])('the %s driver says when its spec has changed, and only then', async (name) => {
  const project = withCommandOnPath(await loopWith({ ...LOOPS[name], motivation: 'Café 😀' }));
  const spec = project.read('loops/todo.loop.yaml');
  const warningFor = async (text) => {
    project.write('loops/todo.loop.yaml', text);
    return (await project.exec('loops/todo-driver.sh')).stderr.match(/^warning: .*/m)?.[0];
  };
  expect(await warningFor(`\uFEFF# A note\n\n${spec.trimEnd()}`.replaceAll('\n', '\r\n'))).toBeUndefined();
  expect(await warningFor(spec.replace('Café', 'Cafe'))).toMatch(/older than todo.loop.yaml.*create-loop render todo$/);
  await project.cli(['render'], { reject: true });
  expect((await project.exec('loops/todo-driver.sh')).stderr).not.toContain('older');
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

test('hostile text in every field that follows discovery reaches its command and the report unchanged', async () => {
  const say = (what) => `printf '${what} %s\\n' ${shellQuote(HOSTILE)}`;
  const [state, ledger] = [`-${HOSTILE}`, `a${HOSTILE}`];
  const record = { [HOSTILE]: [{ [HOSTILE]: HOSTILE }] };
  const row = JSON.stringify({ target: HOSTILE, outcome: 'failed', [HOSTILE]: 'same' });
  const project = await loopWith(
    {
      ...json({ run: 'cat list.json', select: HOSTILE }, HOSTILE),
      evidence_sources: { name: HOSTILE, command: say('evidence') },
      fail_condition_rule: { threshold: 2, group_by: HOSTILE },
      local_proxy_command: say('tests'),
      runtime: { probe: `cat -- ${shellQuote(state)}`, mutable_state: [state], state_file: ledger },
    },
    { 'list.json': JSON.stringify(record), [state]: `state ${HOSTILE}\n`, [ledger]: `${row}\n${row}\n` },
  );
  const listed = await project.exec('loops/todo-driver.sh', ['--json']);
  expect(JSON.parse(listed.stdout).targets, listed.all).toMatchObject([{ id: HOSTILE, status: 'stuck' }]);
  const { all } = await project.exec('loops/todo-driver.sh', ['--target', HOSTILE]);
  for (const what of ['evidence', 'state', 'tests']) expect(all).toContain(`${what} ${HOSTILE}`);
  expect(await project.sh('find .. -name marker')).toBe('');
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

test('a probe that opens the state by its own name gets the copy, and still finds the rest of the project', async () => {
  const script = `#!/bin/sh
cat queue.json data/jobs/1 data/.notes ../above
: >queue.json; echo x >new && mv new data/jobs/1; rm -r data/jobs
`;
  const files = { 'queue.json': 'a', 'data/jobs/1': 'b', 'data/.notes': 'c', 'todo/a': '', 'retry.sh': script };
  const project = createProject(Object.fromEntries(Object.entries(files).map(([name, text]) => [`app/${name}`, text])));
  project.write('above', 'd');
  await project.sh('git init -q');
  const answers = { ...ANSWERS, runtime: { probe: './retry.sh', mutable_state: ['queue.json', 'data/jobs'] } };
  await project.cli(['--answers', '-'], { cwd: project.path('app'), input: JSON.stringify(answers), reject: true });
  const { stdout } = await project.exec('app/loops/todo-driver.sh', ['--target', 'a', '--target', 'b']);
  expect(stdout.match(/^Probe:\nabcd\(exit 0\)$/gm), stdout).toHaveLength(2);
  expect(await project.sh('cat app/queue.json app/data/jobs/1')).toBe('ab');
});

test('a discovery that changes tracked files fails, and names those and puts them back', async () => {
  const names = ['clean', 'edited', 'rewritten', 'restored'];
  const project = await loopWith(
    { target_discovery_command: 'echo x | tee -a clean edited >untracked; printf b >rewritten; printf a >restored' },
    Object.fromEntries(names.map((name) => [name, 'a'])),
  );
  await project.sh('git init -q; git add -A');
  for (const name of names.slice(1)) project.write(name, 'b');
  expect(await project.exec('loops/todo-driver.sh')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('3 tracked files changed while discovery ran: clean, edited, restored.'),
  });
  expect(await project.sh('cat clean edited rewritten restored')).toBe('abbb');
});
