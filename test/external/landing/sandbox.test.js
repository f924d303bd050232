import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { FIX, isRunning } from '../../support/loops.js';
import { inSteps, startMockModel } from '../../support/mock-model.js';
import { until } from '../../support/project.js';
import { AGENT_NAMES, useRealAgent } from '../../support/real-agents.js';
import { committedLoop } from '../../support/repository.js';

const notes = (project, name) => readFileSync(join(project.home, name), 'utf8').trimEnd().split('\n');

/** Notes, for the role in $1, which of the test's own places it can write to. */
const SURVEY = `#!/bin/bash
can() { if [ -w "$2" ]; then echo "$role $1"; fi; }
role=$1
{
  echo "$role ran"
  can project "$PROJECT/todo"
  can repository "$PROJECT/.git/refs"
  can state "$PROJECT/.loop/todo"
  can ledger "$HOME/ledger.jsonl"
  for other in $(cat ~/checkouts); do [ "$other" = "$PWD" ] || can checkout "$other"; done
} >>~/access
`;

async function surveyedLoop(runtime, fields) {
  const project = await committedLoop(['a'], runtime, { fields, files: { survey: SURVEY } });
  project.env.PROJECT = project.dir;
  await project.sh('touch ~/checkouts ~/ledger.jsonl');
  project.access = () => [...new Set(notes(project, 'access'))].sort();
  return project;
}

describe('what can be written to', () => {
  const ROLES = ['check', 'discovery', 'proxy', 'setup', 'verify', 'worker'];
  const runtime = {
    state_file: '../home/ledger.jsonl',
    setup: 'pwd >>~/checkouts; ./survey setup',
    worker: `./survey worker; ${FIX}; git switch -qc mine && git commit -qam mine && echo committed >~/commit`,
    checks: [{ name: 'survey', run: './survey check && touch made-by-the-check' }],
    verify: './survey verify',
  };
  const fields = {
    target_discovery_command: '[ "$PWD" = "$PROJECT" ] || ./survey discovery; ls todo',
    local_proxy_command: './survey proxy',
  };

  test('workers and gates find all but their own checkout read-only, and can commit there', async () => {
    const project = await surveyedLoop({ ...runtime, sandbox: 'required' }, fields);
    const { exitCode, stderr } = await project.run();
    expect(exitCode, stderr).toBe(0);
    expect(project.access()).toEqual(ROLES.map((role) => `${role} ran`));
    expect(notes(project, 'commit')).toEqual(['committed']);
    expect(await project.subjects()).toEqual(['todo: fix a']);
  });

  test('without the sandbox, the same survey finds everything writable', async () => {
    const project = await surveyedLoop(runtime, fields);
    await project.run();
    const places = ['checkout', 'ledger', 'project', 'repository', 'state'];
    expect(project.access()).toEqual(expect.arrayContaining(places.map((place) => `worker ${place}`)));
  });

  test('a step under isolation: scratch is confined too, and its branch reaches the project', async () => {
    const steps = [{ run: './survey step; git branch result; touch ~/done' }];
    const project = await surveyedLoop(
      { isolation: 'scratch', sandbox: 'auto', steps, state_file: runtime.state_file },
      { target_discovery_command: 'test -e ~/done || echo a' },
    );
    expect((await project.run()).exitCode).toBe(0);
    expect(project.access()).toEqual(['step ran']);
    expect(await project.sh('git branch --list result')).toContain('result');
  });

  test('the evidence and the probe of check can write only to their copies of the state', async () => {
    const probe =
      './survey probe; touch "$LOOP_STATE_DIR/todo/new" "$LOOP_STATE_FILE" && echo "probe copies" >>~/access';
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
  const worker = 'setsid sleep 300 & one=$!; env -i sleep 300 & echo $$ $one $! >~/ids; mv ~/ids ~/pids; wait';
  const pids = (project) => notes(project, 'pids')[0].split(' ');

  test('after a time-out', async () => {
    const project = await committedLoop(['a'], { sandbox: 'required', worker, timeout: '2s' });
    expect((await project.run(['--max-rounds', '1'])).targets.a.symptom).toBe('timeout');
    expect(pids(project).map(isRunning)).toEqual([false, false, false]);
  });

  test('after kill -9', async () => {
    const project = await committedLoop(['a'], { sandbox: 'required', worker });
    const run = project.cli(['run']);
    await until(() => existsSync(join(project.home, 'pids')));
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
  [
    'may not create a namespace',
    'No permissions',
    async (project) => {
      project.write(
        '../home/bin/bwrap',
        '#!/bin/sh\necho "bwrap: No permissions to create new namespace" >&2\nexit 1\n',
      );
      project.env.PATH = join(project.home, 'bin') + delimiter + project.env.PATH;
    },
  ],
  ['does not apply, with isolation: none', 'isolation: none', async () => {}, 'none'],
])('where bubblewrap %s', (_, cause, arrange, isolation = 'worktree') => {
  test('required exits 2 before any work, and auto warns and goes on', async () => {
    const project = await committedLoop(['a'], { isolation, sandbox: 'required', worker: FIX });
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

test.each(AGENT_NAMES)('%s lands a change from inside the sandbox', async (name) => {
  const model = await startMockModel(inSteps({ shell: 'rm todo/a' }));
  onTestFinished(model.close);
  const project = await surveyedLoop({ sandbox: 'required', state_file: '../home/ledger.jsonl' });
  project.configure({ agent: useRealAgent(project, name, model.url) });
  await project.sh('git commit -qam agent');
  // Each CLI has its own rules for commands, so the survey is made on the way to it.
  const real = await project.sh(`command -v ${name}`);
  project.write(`../home/bin/${name}`, `#!/bin/bash\n./survey agent\nexec '${real}' "$@"\n`);
  project.env.PATH = join(project.home, 'bin') + delimiter + project.env.PATH;
  const { exitCode, stderr } = await project.run(['--max-rounds', '1']);
  expect(exitCode, stderr).toBe(0);
  expect(project.access()).toEqual(['agent ran']);
  expect(await project.subjects()).toEqual(['agent', 'todo: fix a']);
  expect(await project.sh('git show --format= --name-status')).toBe('D\ttodo/a');
});
