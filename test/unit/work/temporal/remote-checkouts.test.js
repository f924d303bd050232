import { afterAll, beforeAll, expect, test } from 'vitest';
import { CommandRunner } from '../../../../src/spec/commands/runner.ts';
import { loadLoop } from '../../../../src/spec/loop.ts';
import { Committer } from '../../../../src/sys/git/commit.ts';
import { PushedBases } from '../../../../src/work/temporal/bases.ts';
import { packPatch } from '../../../../src/work/temporal/patch.ts';
import { RemoteCheckouts } from '../../../../src/work/temporal/remote-checkouts.ts';
import { openProject, Workspace } from '../../../../src/workspace/workspace.ts';
import { committedLoop } from '../../../support/repository.js';

const { signal } = new AbortController();
const runner = new CommandRunner();
let project;
let workspace;
let remote;
let base;

beforeAll(async () => {
  project = await committedLoop(['a'], { worker: 'true' });
  base = await project.sh('git init -q --bare ~/origin.git && git rev-parse HEAD');
  const loop = loadLoop(project.path('loops/todo.loop.yaml'));
  const opened = await openProject(loop, runner, () => {});
  workspace = await Workspace.open({ loop }, opened, { ledgerPath: project.path('ledger') });
  remote = { git: opened.git, name: `${project.home}/origin.git`, queue: 'queue' };
  runner.secrets.declareFile('.env', 'API_TOKEN=only-the-run-kn0ws');
});
afterAll(() => runner.close());

const adding = (path, line = 'text', mode = '100644') =>
  `diff --git a/${path} b/${path}\nnew file mode ${mode}\n--- /dev/null\n+++ b/${path}\n@@ -0,0 +1 @@\n+${line}\n`;

function received(patch, result = { outcome: 'finished' }) {
  const dispatcher = { rejoin: async () => ({ ...result, base, edits: { patch, omissions: {} } }) };
  return new RemoteCheckouts(workspace, Committer.unsigned(workspace.repository), dispatcher, remote).rejoin('a', {
    signal,
  });
}

test('the run makes the change itself, from what the patch really does', async () => {
  const { kind, change, patch } = await received(await packPatch(Buffer.from(`Some words\n${adding('new')}`)));
  expect([kind, change.base, change.files.map(({ path }) => path)]).toEqual(['changed', base, ['new']]);
  expect(patch.toString()).toMatch(/^diff --git/);
});

test.each([
  ['no patch', 'some words\n', 'unreadable change'],
  ['a path outside the project', adding('../outside'), 'unreadable change'],
  ["a path in git's own folder", adding('.git/config2'), 'unreadable change'],
  ['a file that is there already', adding('todo/a'), 'unreadable change'],
  ['a commit of a submodule', adding('vendor', `Subproject commit ${'1'.repeat(40)}`, '160000'), 'left on the worker'],
  ["a secret of the run's", adding('new', 'only-the-run-kn0ws'), 'holds a secret'],
])('a reply with %s is refused', async (_, patch, symptom) => {
  const worked = await received(await packPatch(Buffer.from(patch)));
  expect(worked).toMatchObject({ kind: 'stopped', result: { outcome: 'failed', symptom } });
});

test('a damaged reply is refused, and the edits of a worker that gave up are only kept', async () => {
  expect((await received('AAAA')).result.symptom).toBe('unreadable change');
  const patch = Buffer.from(adding('new'));
  const result = { outcome: 'blocked' };
  expect(await received(await packPatch(patch), result)).toEqual({ kind: 'stopped', result, patch });
});

test('the remote keeps only the bases that are in use, and a later run removes what is left', async () => {
  const committer = Committer.unsigned(workspace.repository);
  const draft = (name) => committer.draft(workspace.template.git, `${base}^{tree}`, base, name);
  const [one, two] = [await draft('one'), await draft('two')];
  const held = async () => (await project.sh("git -C ~/origin.git for-each-ref --format='%(objectname)'")).split('\n');
  const bases = new PushedBases(workspace, remote);
  await bases.with([base], signal, async () => {
    await bases.with([one], signal, async () => {});
    expect(await bases.with([two], signal, held)).toEqual([base, two].sort());
  });
  expect([await new PushedBases(workspace, remote).removeAll(), await held()]).toEqual([undefined, ['']]);
});
