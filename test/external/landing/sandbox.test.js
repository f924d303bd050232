import { once } from 'node:events';
import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { BUBBLEWRAPS, withoutBubblewrap } from '../../support/bubblewrap.js';
import { FIX, isRunning } from '../../support/loops.js';
import { inSteps, startMockModel } from '../../support/mock-model.js';
import { until } from '../../support/project.js';
import { AGENT_NAMES, useRealAgent } from '../../support/real-agents.js';
import { committedLoop } from '../../support/repository.js';

const notes = (project, name) => readFileSync(join(project.tmp, name), 'utf8').trimEnd().split('\n');

/** Notes, for the role in $1, which of the test's own places it can write to. */
const SURVEY = `#!/bin/bash
can() { if [ -w "$2" ]; then echo "$role $1"; fi; }
role=$1
{
  echo "$role ran"
  can project "$PROJECT/todo"
  can repository "$PROJECT/.git/refs"
  can state "$PROJECT/.loop/todo"
  can home "$HOME"
  can system /usr
  can ledger "$HOME/ledger.jsonl"
  for other in $(cat $TMPDIR/checkouts); do [ "$other" = "$PWD" ] || can checkout "$other"; done
} >>$TMPDIR/access
`;

async function surveyedLoop(runtime, fields) {
  const project = await committedLoop(['a'], runtime, { fields, files: { survey: SURVEY } });
  project.env.PROJECT = project.dir;
  await project.sh('touch $TMPDIR/checkouts ~/ledger.jsonl');
  project.access = () => [...new Set(notes(project, 'access'))].sort();
  return project;
}

describe('what can be written to', () => {
  const ROLES = ['check', 'discovery', 'proxy', 'setup', 'verify', 'worker'];
  const runtime = {
    state_file: '../home/ledger.jsonl',
    setup: 'pwd >>$TMPDIR/checkouts; ./survey setup',
    worker: `./survey worker; ${FIX}; git switch -qc mine && git commit -qam mine && echo committed >$TMPDIR/commit`,
    checks: [{ name: 'survey', run: './survey check && touch made-by-the-check' }],
    verify: './survey verify',
  };
  const fields = {
    target_discovery_command: '[ "$PWD" = "$PROJECT" ] || ./survey discovery; ls todo',
    local_proxy_command: './survey proxy',
  };

  test('by default, workers and gates find all but their own checkout read-only, and can commit there', async () => {
    const project = await surveyedLoop({ ...runtime, sandbox: undefined }, fields);
    const { exitCode, stderr } = await project.run();
    expect(exitCode, stderr).toBe(0);
    expect(project.access()).toEqual(ROLES.map((role) => `${role} ran`));
    expect(notes(project, 'commit')).toEqual(['committed']);
    expect(await project.subjects()).toEqual(['todo: fix a']);
  });

  test('without the sandbox, the same survey finds everything writable', async () => {
    const project = await surveyedLoop(runtime, fields);
    await project.run();
    const places = ['checkout', 'home', 'ledger', 'project', 'repository', 'state'];
    expect(project.access()).toEqual(expect.arrayContaining(places.map((place) => `worker ${place}`)));
  });

  test('a step under isolation: scratch is confined too, and its branch reaches the project', async () => {
    const steps = [{ run: './survey step; git branch result; touch $TMPDIR/done' }];
    const project = await surveyedLoop(
      { isolation: 'scratch', sandbox: undefined, steps, state_file: runtime.state_file },
      { target_discovery_command: 'test -e $TMPDIR/done || echo a' },
    );
    expect((await project.run()).exitCode).toBe(0);
    expect(project.access()).toEqual(['step ran']);
    expect(await project.sh('git branch --list result')).toContain('result');
  });

  test('the evidence and the probe of check can write only to their copies of the state', async () => {
    const probe =
      './survey probe; touch "$LOOP_STATE_DIR/todo/new" "$LOOP_STATE_FILE" && echo "probe copies" >>$TMPDIR/access';
    const project = await surveyedLoop(
      { sandbox: 'required', probe, mutable_state: ['todo'], state_file: runtime.state_file },
      { evidence_sources: [{ name: 'survey', command: './survey evidence' }] },
    );
    expect((await project.cli(['check', '--target', 'a'])).exitCode).toBe(0);
    expect(project.access()).toEqual(['evidence ran', 'probe copies', 'probe ran']);
  });

  test("an edit by the project's path fails, also where TMPDIR and the ledger are behind links", async () => {
    const worker = `echo changed >"$PROJECT/survey"; ./survey worker; ${FIX}`;
    const project = await surveyedLoop({ sandbox: 'required', worker, state_file: '../to-home/ledger.jsonl' });
    symlinkSync(project.home, project.path('../to-home'));
    symlinkSync(project.tmp, project.path('../to-tmp'));
    const { exitCode, stderr } = await project.run([], { env: { TMPDIR: project.path('../to-tmp') } });
    expect(exitCode, stderr).toBe(0);
    expect([project.read('survey'), project.access()]).toEqual([SURVEY, ['worker ran']]);
  });
});

describe('no process is left', () => {
  const worker =
    'setsid sleep 300 & one=$!; env -i sleep 300 & echo $$ $one $! >$TMPDIR/ids; mv $TMPDIR/ids $TMPDIR/pids; wait';
  const pids = (project) => notes(project, 'pids')[0].split(' ');

  test('after a time-out', async () => {
    const project = await committedLoop(['a'], { sandbox: 'required', worker, timeout: '2s' });
    expect((await project.run(['--max-rounds', '1'])).targets.a.symptom).toBe('timeout');
    expect(pids(project).map(isRunning)).toEqual([false, false, false]);
  });

  test('after kill -9', async () => {
    const project = await committedLoop(['a'], { sandbox: 'required', worker });
    const run = project.cli(['run']);
    await until(() => existsSync(join(project.tmp, 'pids')));
    expect(pids(project).map(isRunning)).toEqual([true, true, true]);
    run.kill('SIGKILL');
    await run;
    await until(() => !pids(project).some(isRunning));
  });
});

describe.each([
  [
    'is missing',
    'bwrap',
    async (project) => {
      await project.sh('mkdir ~/bin; ln -s /usr/bin/* ~/bin; rm -f ~/bin/bwrap');
      project.env.PATH = join(project.home, 'bin');
    },
  ],
  ['may not create a namespace', 'No permissions', withoutBubblewrap],
  ['does not apply, with isolation: none', 'isolation: none', async () => {}, 'none'],
])('where bubblewrap %s', (_, cause, arrange, isolation = 'worktree') => {
  test('required exits 2 before any work, and auto warns and goes on', async () => {
    const project = await committedLoop(['a'], { isolation, sandbox: 'required', worker: FIX, probe: 'true' });
    await arrange(project);
    const refused = await project.run();
    expect([refused.exitCode, project.exists('todo/a')]).toEqual([2, true]);
    expect(refused.stderr).toContain(cause);
    const checked = await project.cli(['check', '--target', 'a']);
    expect(checked.exitCode).toBe(isolation === 'none' ? 0 : 2);

    project.configure({ sandbox: 'auto' });
    await project.sh('git commit -qam auto');
    const { exitCode, stderr } = await project.run();
    expect(exitCode, stderr).toBe(0);
    expect(stderr).toMatch(new RegExp(`There is no sandbox, because .*${cause}`));
  });
});

describe.each(BUBBLEWRAPS)('%s', (_, arrange) => {
  async function loopWithHome(files, runtime, fields) {
    const project = await surveyedLoop({ sandbox: 'required', ...runtime }, fields);
    for (const [name, text] of Object.entries(files)) project.write(`../home/${name}`, text);
    await arrange(project);
    project.inHome = () => project.sh('cd; find . -type f -exec cksum {} + | sort -k 3');
    return project;
  }
  const large = (folder) => Object.fromEntries(Array.from({ length: 300 }, (_, n) => [`${folder}/${n}`, 'large\n']));

  test("what goes to package caches is thrown away, but for setup's, which its checkout keeps", async () => {
    const caches =
      '~/.npm/_logs ~/.cargo/registry ~/.cache/pip ~/.cache/new "${GOPATH:?}/pkg" "${SPAWN_WRAP_SHIM_ROOT:?}/.node-spawn-wrap-1"';
    const project = await loopWithHome(
      { '.npm/old': '', '.cargo/config.toml': 'mine\n', '.cache/pip/old': '', ...large('.cache/browsers') },
      {
        setup: `for cache in ${caches}; do mkdir -p "$cache" && touch "$cache/fetched" || exit; done`,
        worker: `set -e; grep large ~/.cache/browsers/7; grep mine ~/.cargo/config.toml; echo poison >~/.cargo/config.toml
          for cache in ${caches}; do test -e "$cache/fetched"; touch "$cache/poison"; done; ${FIX}`,
      },
      { local_proxy_command: `grep mine ~/.cargo/config.toml && ! find ${caches} | grep poison` },
    );
    const before = await project.inHome();
    const { exitCode, stderr } = await project.run();
    expect(exitCode, stderr).toBe(0);
    expect([await project.inHome(), existsSync(join(project.home, 'go'))]).toEqual([before, false]);
  });

  const CREDENTIALS = [
    ...['.ssh/id_ed25519', '.config/gh/hosts.yml', '.git-credentials', '.aws/credentials', '.cargo/credentials.toml'],
    ...['.claude/.credentials.json', '.codex/auth.json'],
  ];
  test.each([
    ['no credential', {}, []],
    ['those for git, under scratch', { isolation: 'scratch' }, CREDENTIALS.slice(0, 3)],
    ['those of a program that allow names', { allow: ['npm test', 'aws s3 ls'] }, ['.aws/credentials']],
    ['those that writable names', { writable: ['~/.ssh'] }, ['.ssh/id_ed25519']],
  ])('a worker can read %s', async (_, runtime, readable) => {
    const files = Object.fromEntries(CREDENTIALS.map((name) => [name, 'dummy\n']));
    // The run's own folder is searched too, since it holds copies of some folders.
    const worker = `{ cat ~/.npmrc; (cd; grep -rls dummy .); grep -rlsx dummy "$TMPDIR"/create-loop-*; } >"$TMPDIR/read"`;
    const project = await loopWithHome(
      { ...files, '.npmrc': 'fund=false\n//registry.example/:_authToken=dummy\n' },
      { worker, ...runtime },
    );
    await project.run(['--max-rounds', '1']);
    expect(notes(project, 'read').filter(Boolean).sort()).toEqual(
      [...readable.map((name) => `./${name}`), 'fund=false'].sort(),
    );
  });

  test("an agent keeps its login and conversations, and nothing else, and sees no other agent's login", async () => {
    const claude = `#!/bin/bash -e
      cd ~/.claude; grep -x old .credentials.json; grep -x mine settings.json ../.claude.json; grep large plugins/7
      test ! -s ~/.codex/auth.json
      echo new >.credentials.json; echo said >projects/conversation; mkdir -p todos; touch todos/new
      echo hooks | tee settings.json ../.claude.json`;
    const project = await loopWithHome(
      {
        ...{ 'bin/claude': claude, '.claude/.credentials.json': 'old\n', '.codex/auth.json': 'dummy' },
        ...{ '.claude/settings.json': 'mine\n', '.claude.json': 'mine\n', ...large('.claude/plugins') },
        ...large('.claude/todos'),
      },
      { worker: `~/bin/claude && ${FIX}` },
    );
    const { exitCode, stderr } = await project.run(['--max-rounds', '1']);
    expect(exitCode, stderr).toBe(0);
    expect(
      await project.sh(
        'cd ~/.claude; cat .credentials.json projects/* settings.json ../.claude.json; test ! -e todos/new',
      ),
    ).toBe('new\nsaid\nmine\nmine');
  });

  test.each(AGENT_NAMES)('%s lands a change from inside the sandbox, and can carry on a conversation', async (name) => {
    const model = await startMockModel(inSteps({ shell: 'rm todo/a' }));
    onTestFinished(model.close);
    const project = await loopWithHome({}, { state_file: '../home/ledger.jsonl' });
    // Each CLI has its own rules for commands, so the survey is made on the way to it.
    project.write('../home/start', `#!/bin/bash\n./survey agent\nexec ${name} "$@"\n`);
    const agent = { ...useRealAgent(project, name, model.url), program: join(project.home, 'start') };
    const first = { id: 'first', agent: { ...agent, prompt: 'First question' } };
    project.configure({ steps: [first, { agent: { ...agent, continue: 'first', prompt: 'Second question' } }] });
    await project.sh('git commit -qam agent');
    const { exitCode, stderr } = await project.run(['--max-rounds', '1']);
    expect(exitCode, stderr).toBe(0);
    expect(stderr).not.toContain('denied');
    expect(project.access()).toEqual(['agent ran']);
    expect(await project.subjects()).toEqual(['agent', 'todo: fix a']);
    expect(await project.sh('git show --format= --name-status')).toBe('D\ttodo/a');
    expect(model.requests.at(-1).raw).toMatch(/First question.*Second question/s);
  });
});

test.each([
  ['mkdir -p ~/.tool && touch ~/.tool/state', '[~/.tool]'],
  ['echo row >>~/ledger.jsonl', '[~/ledger.jsonl]'],
  [`node -e 'fs.writeFileSync(process.env.PROJECT + "/todo/.keep", "")'`, '[todo]'],
])('a denied write is named, with the line that allows it: %s', async (write, list) => {
  const project = await surveyedLoop({ sandbox: undefined, worker: `${write} && ${FIX}` });
  const denied = await project.run(['--max-rounds', '1']);
  expect(denied.targets.a.symptom).toMatch(/^The sandbox denied a write to /);
  expect(denied.stderr).toContain(`writable: ${list}`);

  project.configure(parse(`writable: ${list}`));
  await project.sh('git commit -qam allow');
  const { exitCode, stderr } = await project.run();
  expect(exitCode, stderr).toBe(0);
});

test.each([
  ['neither the SSH agent nor the keyring', {}, ['disabled:']],
  ['the SSH agent, if it may run ssh', { allow: ['ssh'] }, ['agent', 'disabled:']],
  ['the keyring, if it may run gh', { allow: ['gh pr view'] }, ['bus', 'unix:abstract=dummy']],
])('a worker finds %s', async (_, runtime, found) => {
  const worker =
    '{ cd; for name in agent bus; do [ ! -S $name ] || echo $name; done; echo "$DBUS_SESSION_BUS_ADDRESS"; } >$TMPDIR/found';
  const project = await surveyedLoop({ sandbox: 'required', worker, ...runtime });
  for (const name of ['agent', 'bus']) {
    const server = createServer().listen(join(project.home, name));
    onTestFinished(() => server.close());
    await once(server, 'listening');
  }
  const env = {
    SSH_AUTH_SOCK: join(project.home, 'agent'),
    XDG_RUNTIME_DIR: project.home,
    DBUS_SESSION_BUS_ADDRESS: 'unix:abstract=dummy',
  };
  await project.run(['--max-rounds', '1'], { env });
  expect(notes(project, 'found')).toEqual(found);
});

test('a worker can commit for a user who signs commits, though the key is hidden', async () => {
  const project = await surveyedLoop({ sandbox: 'required', worker: `${FIX} && git commit -qam mine` });
  project.write('../home/.gnupg/key', 'dummy');
  project.write(
    '../home/sign',
    `#!/bin/sh\ncat >/dev/null; test -e ~/.gnupg/key || exit; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; echo dummy signature`,
  );
  await project.sh('git config --global gpg.program ~/sign; git config --global commit.gpgSign true');
  const { exitCode, stderr } = await project.run(['--max-rounds', '1']);
  expect(exitCode, stderr).toBe(0);
  expect(await project.sh('git cat-file commit HEAD')).toContain('dummy signature');
});
