// What is the user's, and what is secret, under the settings that a spec gets when it names none.
import { symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { HAS_SANDBOX, withoutBubblewrap } from '../../support/bubblewrap.js';
import { INSPECTORS, loopWith } from '../../support/inspectors.js';
import { FIX, todoLoop } from '../../support/loops.js';
import { committedLoop } from '../../support/repository.js';

const COMMIT = 'git init -q && git add -A && git commit -qm start';
const fingerprint = (project, folder = '.') => project.sh(`find ${folder} -type f -exec cksum {} + | sort -k 3`);
const junit = (failure = '') =>
  `<testsuite><testcase name='fine'/><testcase name='a'>${failure}</testcase></testsuite>`;

describe('looking', () => {
  test('what the evidence, the probe and the tests of the driver write is thrown away', async () => {
    const spoil = (who) =>
      `grep -q edited notes && test "$(git log -1 --format=%s)" = start && test -e .env && echo x | tee -a notes .env link >new && git add -A && git branch ${who} && echo "${who} ran"`;
    const evidence_sources = [
      { name: 'e', command: spoil('evidence') },
      { name: 'by its path', command: 'echo x >"$(jq -r .path "$LOOP_TARGET_FILE")" && echo "path ran"' },
    ];
    const probe = `${spoil('probe')} && cd "$LOOP_STATE_DIR" && : >linked/queue`;
    const project = await loopWith(
      {
        target_discovery_command: `jq -n '{id: "a", path: (env.PWD + "/notes")}'`,
        target_identity_key: 'id',
        evidence_sources,
        local_proxy_command: spoil('tests'),
        runtime: { probe: './probe', mutable_state: ['linked/queue'] },
      },
      {
        notes: 'old\n',
        '.gitignore': '.env',
        '.env': '',
        '../live/queue': 'job',
        probe: `#!/bin/bash\n${probe.replace('grep -q edited notes && ', '')}`,
      },
    );
    symlinkSync(project.path('notes'), project.path('link'));
    symlinkSync('../live', project.path('linked'));
    await project.sh(`${COMMIT}; echo edited >notes`);
    const before = await fingerprint(project, '. ../live');
    const { exitCode, all } = await project.exec('loops/todo-driver.sh', ['--target', 'a']);
    expect([exitCode, all.match(/^\w+(?= ran$)/gm)], all).toEqual([0, ['evidence', 'path', 'probe', 'tests']]);
    expect(await fingerprint(project, '. ../live')).toBe(before);
  });

  test.for(INSPECTORS)('a file that is saved while $name discovers stays, and fails nothing', async ({ run }) => {
    const saving = 'if mkdir ~/once 2>/dev/null; then echo saved >notes; fi; ls todo';
    const project = await loopWith({ target_discovery_command: saving }, { notes: 'old\n' });
    await project.sh(COMMIT);
    const { exitCode, stdout, all } = await run(project, ['--json']);
    expect([exitCode, project.read('notes')], all).toEqual([0, 'saved\n']);
    expect(JSON.parse(stdout)).toMatchObject({ discovered: 1, targets: [{ id: 'a' }] });
  });

  test.each([
    ['a clean project', ''],
    ['one with edits', 'echo edited >notes'],
  ])('a discovery that fixes stops a run that lands from %s', async (_, edit) => {
    const fields = { target_discovery_command: 'echo fixed >notes; ls todo' };
    const project = await committedLoop(
      ['a'],
      { worker: FIX, land: { to: 'branch' } },
      { fields, files: { notes: 'old\n' } },
    );
    await project.sh(edit);
    const before = project.read('notes');
    const { exitCode, stderr } = await project.run();
    expect([exitCode, project.read('notes')], stderr).toEqual([1, before]);
    expect(stderr).toContain('1 tracked file changed while discovery ran: notes');
  });

  test.each([...(HAS_SANDBOX ? [['a sandbox', () => {}]] : []), ['none', withoutBubblewrap]])(
    'with %s, tests that are tried in the project write nothing there, and their report is read',
    async (_, arrange) => {
      const run = `if [ -e .env ]; then echo spoiled >.env; echo "${junit()}"; else echo "${junit('<failure/>')}"; fi >junit.xml`;
      const project = await committedLoop(
        ['a'],
        { worker: FIX, sandbox: undefined },
        {
          fields: { local_proxy_command: { run, format: 'junit', report: 'junit.xml' } },
          files: { '.gitignore': '.env', '.env': 'mine' },
        },
      );
      await arrange(project);
      expect((await project.cli(['check'])).all).toContain('2 tests passed');
      expect((await project.run()).stderr).toContain('pass in the project, and fail in a clean checkout');
      expect(project.read('.env')).toBe('mine');
    },
  );
});

describe('uncommitted work', () => {
  const DIRTY = `echo staged >notes; git add notes; echo edited >notes; echo A=1 >.env
    mkdir keys node_modules; echo key >keys/one; touch node_modules/{1..300}`;
  const files = { notes: 'old\n', '.gitignore': '.env\nkeys\nnode_modules\n*.db*\n' };
  const DISCARD = 'git reset -q --hard; git clean -qfdx';

  test('undo gives back what was staged, and small ignored files', async () => {
    const project = await committedLoop(['a'], { isolation: 'none', worker: DISCARD }, { files });
    await project.sh(DIRTY);
    expect((await project.run()).exitCode).toBe(3);
    for (const _ of [1, 2]) expect((await project.cli(['undo'])).exitCode).toBe(0);
    expect(await project.sh('git show :notes; cat notes .env keys/one')).toBe('staged\nedited\nA=1\nkey');
    expect(project.exists('node_modules')).toBe(false);
  });

  test('undo leaves alone a database that is open', async () => {
    const worker = `echo new | tee queue.db >queue.db-wal; ${FIX}`;
    const project = await committedLoop(
      ['a'],
      { isolation: 'none', worker },
      { files: { ...files, 'queue.db': 'old' } },
    );
    await project.run();
    expect([(await project.cli(['undo'])).exitCode, project.read('queue.db')]).toEqual([3, 'new\n']);
  });

  test("with no sandbox, what a worker discards by the project's path is named, and has a copy", async () => {
    const runtime = {
      worker: `${FIX}; cd ~/../project; ${DISCARD}`,
      land: { to: 'branch' },
      sandbox: undefined,
    };
    const project = await committedLoop(['a'], runtime, { files });
    withoutBubblewrap(project);
    await project.sh(DIRTY);
    const { exitCode, stderr } = await project.run();
    const [, folder] = /went while a worker ran: notes\s+Copies are in (.*)\./.exec(stderr) ?? [];
    expect([exitCode, folder], stderr).toEqual([0, expect.any(String)]);
    expect(
      await project.sh(`git apply --cached ${folder}/staged.patch; git show :notes; cat ${folder}/before/{notes,.env}`),
    ).toBe('staged\nedited\nA=1');
  });
});

describe('secrets', () => {
  const TOKEN = `ghp_${'a1B2c3'.repeat(6)}`;

  /** Its target waits from one run to the next, and then `verify` notes the record that it is given. */
  async function waitingLoop(value) {
    const runtime = {
      worker: `${FIX}; touch busy`,
      pending: 'test -e busy',
      verify: 'cp "$LOOP_TARGET_FILE" ~/seen',
      max_rounds: 1,
    };
    const fields = {
      target_discovery_command: `ls todo | jq -R '{id: ., key: $key}' --arg key "${value}"`,
      target_identity_key: 'id',
    };
    const project = todoLoop(['a'], runtime, fields);
    project.write('../home/token', TOKEN);
    project.env.SHOP_API_KEY = 'dummy-key-of-the-shop';
    expect((await project.run()).targets.a.status).toBe('waiting');
    await project.sh('rm busy');
    return project;
  }

  test.each([
    ['a variable', '$SHOP_API_KEY', 'dummy-key-of-the-shop'],
    ['no variable', '$(cat ~/token)', TOKEN],
  ])('one from %s in a record reaches verify in a later run, and is then nowhere', async (_, value, secret) => {
    const project = await waitingLoop(value);
    expect(await project.sh(`grep -rl ${secret} . || true`)).toBe('');
    expect((await project.run()).targets.a.status).toBe('resolved');
    expect(JSON.parse(project.read('../home/seen'))).toEqual({ id: 'a', key: secret });
    expect(await project.sh(`grep -rls ${secret} . ~/.local || true`)).toBe('');
  });

  test('a record whose variable has gone is judged only once it is back', async () => {
    const project = await waitingLoop('${SHOP_API_KEY-}');
    const { targets } = await project.run([], { env: { SHOP_API_KEY: '' } });
    expect([targets.a.status, project.exists('../home/seen')]).toEqual(['blocked', false]);
    expect((await project.run()).targets.a.status).toBe('resolved');
  });

  test("a worker in the project that prints its .env leaves no password in the run's files", async () => {
    const project = todoLoop(['a'], { worker: 'cat .env; false', max_rounds: 1 });
    project.write('.env', 'DB_PASSWORD=hunter-22\n');
    expect((await project.run()).targets.a.symptom).toBe('DB_PASSWORD=[secret]');
    expect(await project.sh('grep -rl hunter .')).toBe('./.env');
  });
});

describe('before the first targets have decided the isolation', () => {
  const undecided = (runtime, files) =>
    committedLoop(
      ['a'],
      { isolation: undefined, ...runtime },
      {
        fields: { version: 2, target_discovery_command: 'grep -rl BAD todo || true' },
        files: { 'todo/a': 'one two BAD\n', ...files },
      },
    );
  const MEND = 'sed -i s/BAD/good/ "$LOOP_TARGET_ID"';

  test('pilot, audit, learn and workflow go by what they will decide, and keep no answer', async () => {
    const project = await undecided({ worker: MEND });
    const json = async (command) => JSON.parse((await project.cli([command, '--json'])).stdout);
    expect((await json('pilot')).diff).toContain('+one two good');
    expect((await json('audit')).trials).toContainEqual(expect.objectContaining({ name: 'delete', by: 'keep_code' }));
    expect((await project.cli(['learn'])).exitCode).toBe(0);
    expect([await project.dirt(), project.exists('.loop/todo/isolation.json')]).toEqual(['', false]);

    project.configure({}, { version: 2, workflow: { install: 'true' } });
    await project.cli(['workflow'], { reject: true });
    expect(project.read('.github/workflows/todo-loop.yml')).toContain('Push the verified commits');
  });

  test('the run that decides on checkouts starts no worker that names an ignored file', async () => {
    const project = await undecided({ worker: `${MEND}; cat queue.db` }, { '.gitignore': 'queue.db', 'queue.db': '' });
    const { exitCode, stderr } = await project.run();
    expect([exitCode, stderr]).toEqual([1, expect.stringContaining('The worker names queue.db')]);
  });
});

test('a checkout that breaks once is no failure of the target', async () => {
  const project = await committedLoop(['a'], { worker: `if mkdir ~/once; then rm -rf "$PWD"; else ${FIX}; fi` });
  expect([(await project.run()).exitCode, project.outcomes('a')]).toEqual([0, ['resolved']]);
});
