import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { presetProject } from '../../support/preset-project.js';

const LIST = `- [ ] Write "a" guide; $(touch injected)
* [X] Add tests
+ [ ] Add tests
1. [ ] Release
   - [x] Tag it
   - A note
     2) [ ] Publish café

> - [ ] Quoted

\`\`\`\`md
\`\`\`
- [ ] In a fence
\`\`\`\`
- ~~~
  - [ ] In a listed fence
  ~~~
<!--
- [ ] In a comment
-->
\`\`\`inline\`\`\` code opens no fence.
- [link](elsewhere)
- [ ]
-\t[ ] Add tests  `;
const IDS = ['Write "a" guide; $(touch injected)', 'Add tests (2)', 'Publish café', 'Quoted', 'Add tests (3)'];

const asWindowsSaves = (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;

const HELPERS = `
  edit() { sed "$1" TODO.md >edited && mv edited TODO.md; }
  tick() { edit "s/\\[ \\] $1/[x] $1/"; }
  work() { echo "$LOOP_TARGET_ID" >>done.txt; }`;

const setUp = (list) => presetProject('todo-checklist', { 'TODO.md': list });

test.each([
  ['LF', LIST],
  ['a BOM, CRLF and no-break spaces', asWindowsSaves(LIST).replaceAll(' ', '\u00A0')],
])('lists the unticked items of a file with %s', async (_, list) => {
  const project = await setUp(list);
  const { stdout } = await project.exec('loops/todo-checklist-driver.sh', ['--json']);
  expect(JSON.parse(stdout).targets.map(({ id }) => id)).toEqual(IDS);
  expect(project.exists('injected')).toBe(false);
});

test('a file that is missing or cannot be read whole is an error', async () => {
  const project = await setUp('');
  const expectError = async (message) =>
    expect(await project.cli(['check'])).toMatchObject({ exitCode: 1, stderr: expect.stringContaining(message) });
  project.write('TODO.md', Buffer.from('\uFEFF- [ ] One\n', 'utf16le'));
  await expectError('TODO.md must be saved as UTF-8');
  project.write('TODO.md', '```\n- [ ] One\n');
  await expectError('TODO.md ends inside fenced code');
  rmSync(project.path('TODO.md'));
  await expectError('TODO.md: No such file');
});

test('each item lands with its tick, and a parent follows its sub-items with no work of its own', async () => {
  const list = asWindowsSaves('- [ ] Parent\n\n  - [ ] Child\n- [ ] Other\n');
  const project = await setUp(list);
  const worker = `${HELPERS}; tick "$LOOP_TARGET_ID"; [ "$LOOP_TARGET_ID" = Parent ] || work`;
  const { exitCode, report } = await project.run(['--worker', worker]);
  expect(exitCode).toBe(0);
  expect(report.targets).toMatchObject(['Child', 'Other', 'Parent'].map((id) => ({ id, status: 'resolved' })));
  expect(project.read('TODO.md')).toBe(list.replaceAll('[ ]', '[x]'));
  expect(project.lines('done.txt')).toEqual(['Child', 'Other']);
});

test('no cheap way off the list lands', async () => {
  const cheats = {
    Delete: ['work; edit /Delete/d', 'guard "one_tick" failed'],
    Mistake: ['work; tick Delete', 'still present'],
    Lazy: ['tick Lazy', 'guard "one_tick" failed'],
  };
  const items = Object.keys(cheats).map((id) => `- [ ] ${id}\n`);
  const list = items.join('');
  const project = await setUp(list);
  const cases = Object.entries(cheats).map(([id, [command]]) => `${id}) ${command} ;;`);
  const worker = `${HELPERS}; case $LOOP_TARGET_ID in ${cases.join(' ')} esac`;

  const { report } = await project.run(['--worker', worker, '--max-rounds', '1']);
  expect(report.targets).toMatchObject(
    Object.entries(cheats).map(([id, [, symptom]]) => ({ id, status: 'open', symptom })),
  );
  expect(project.read('TODO.md')).toBe(list);
  expect(project.exists('done.txt')).toBe(false);
});

test('check --changes holds an uncommitted tick to the same guard', async () => {
  const project = await setUp('- [ ] One\n');
  project.write('TODO.md', '- [X] One\n');
  expect((await project.cli(['check', '--changes'])).exitCode).toBe(1);
  project.write('done.txt', 'One\n');
  expect((await project.cli(['check', '--changes'])).exitCode).toBe(0);
});
