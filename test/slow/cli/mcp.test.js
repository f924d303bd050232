import { expect, onTestFinished, test } from 'vitest';
import { MEND, markedLoop } from '../../support/marked-files.js';
import { connect } from '../../support/mcp-client.js';
import { ANSWERS, createProject, until } from '../../support/project.js';

test('an agent can make a loop and check it, and can neither start it nor speak for a person', async () => {
  const project = createProject({ 'todo/a': '' });
  const { tools, call } = await connect(project);
  expect(tools.map(({ name }) => name).join(' ')).toBe(
    'presets runtime_schema preview draft render loops check audit status report diff pause resume stop budget',
  );
  const { answers } = tools.find(({ name }) => name === 'preview').inputSchema.properties;
  expect(answers.properties.goal.description).toBe('One sentence: the end state.');
  expect(JSON.parse((await call('runtime_schema', { key: 'parallel' })).schema)).toMatchObject({ maximum: 100 });
  expect((await call('presets')).presets.map(({ name }) => name)).toContain('eslint');

  expect(await call('draft', { preset: 'eslint', answers: { runtime: { parallel: 0 } } })).toMatchObject({
    ok: false,
    errors: [{ field: 'runtime.parallel' }],
    open_questions: [{ field: 'success_criteria', proposal: expect.any(Array) }],
  });
  expect(await call('preview', { answers: ANSWERS })).toMatchObject({ ok: true });
  expect(project.exists('loops')).toBe(false);
  expect((await call('draft', { answers: ANSWERS })).files).toContain('loops/todo.loop.yaml');
  const changed = { ...ANSWERS, goal: 'Nothing is left.' };
  expect(await call('draft', { answers: changed })).toMatchObject({ ok: false, files: [] });
  expect(await call('draft', { answers: changed, replace: true })).toMatchObject({ ok: true });
  project.write('loops/todo.loop.yaml', project.read('loops/todo.loop.yaml').replace('Nothing is', 'None are'));
  const [doc] = (await call('render')).files;
  expect(project.read(doc)).toContain('None are left.');

  expect(await call('loops')).toEqual({ loops: ['todo'] });
  expect(await call('check', { target: 'a' })).toMatchObject({ counts: { open: 1 }, inspected: [{ live: true }] });
  expect((await call('check', { loop: 'tdo' })).error).toContain('Did you mean "todo"?');
  expect((await call('check', { ofset: 1 })).error).toContain('offset');
  expect((await call('pause')).error).toContain('todo is not running');
});

test('a run that it starts can be steered, and outlives it', async () => {
  const worker = `until [ -e ~/go ]; do sleep 0.05; done; ${MEND}`;
  const project = await markedLoop(['a', 'b'], { worker, guards: ['keep_code'] });
  onTestFinished(() => project.cli(['stop', '--now']));
  const first = await connect(project, '--allow-run');
  expect(JSON.stringify(first.tools).length).toBeLessThan(15_000);
  project.write('src/a', 'BAD, and not committed\n');
  expect((await first.call('run')).error).toContain('uncommitted');
  await project.sh('git checkout -q src');
  expect(await first.call('run', { only: ['src/a'] })).toMatchObject({ state: 'running' });
  expect((await first.call('run')).error).toContain('already running');
  expect((await first.call('pause')).message).toContain('Paused');
  expect((await first.call('budget', { rounds: 2 })).message).toContain('2 rounds left');
  expect(await first.call('resume')).toEqual({ message: 'Running.' });
  await first.close();

  await project.sh('touch ~/go');
  const { call } = await connect(project);
  await until(async () => (await call('status')).state === 'idle');
  expect(await project.sh('cat src/*')).toBe('good\nBAD');
  expect((await call('report')).fixed).toMatchObject([{ id: 'src/a' }]);
  expect(await call('diff')).toMatchObject({ changes: [{ patch: expect.stringContaining('+good') }], has_more: false });
  expect((await call('diff', { offset: 1 })).changes).toEqual([]);
  expect((await call('audit')).trials).toContainEqual(expect.objectContaining({ name: 'delete' }));
});

test('replies stay small at 100,000 targets, and a flag cannot widen the write mode', async () => {
  const project = createProject();
  project.writeSpec({ target_discovery_command: 'seq 100000', write_mode: 'diagnostic_only' });
  const { call } = await connect(project, '--allow-run');
  expect((await call('run', { write_mode: 'worker_owned_writes' })).error).toContain('cannot widen');
  await call('run');
  await until(async () => (await call('status')).state === 'idle');
  for (const name of ['check', 'report']) {
    const reply = await call(name, { offset: 10 });
    expect(JSON.stringify(reply).length).toBeLessThanOrEqual(24_000);
    expect(10 + reply.targets.length + reply.left_out.targets).toBe(100_000);
    expect((reply.counts ?? reply.run.counts).open).toBe(100_000);
  }
});

test('a long call sends progress, and a request that is too long gets an error while the next gets an answer', async () => {
  const project = createProject();
  project.writeSpec({ target_discovery_command: 'until [ -e go ]; do sleep 0.05; done' });
  const { call } = await connect(project);
  const notices = [];
  const onprogress = (notice) => notices.push(notice) && project.write('go', '');
  const checking = call('check', {}, { onprogress });
  await expect(call('preview', { answers: { goal: 'x'.repeat(11_000_000) } })).rejects.toThrow('request is longer');
  expect(await call('loops')).toEqual({ loops: ['todo'] });
  expect(await checking).toMatchObject({ counts: { open: 0 } });
  expect(notices[0]).toEqual({ progress: 1, message: 'Listing the targets' });
});
