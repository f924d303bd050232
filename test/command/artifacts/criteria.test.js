import { expect, test } from 'vitest';
import { createProject } from '../../support/project.js';

const source = (name) =>
  `export function ${name}(day) {\n  const when = moment(day);\n  const label = String(when);\n  return label.trim();\n}\n`;
const REPLACE = 'sed -i "s/moment(/new Date(/" "$LOOP_TARGET_ID"';

/** For each criterion of the preset: a worker that breaks it and no other, and the gate that its refusal names. */
const BREACHES = {
  'left.js': ['The file no longer has the text', 'echo "// later" >>left.js', { discovery: /still present/ }],
  'gutted.js': ['The file keeps its other code', ': >gutted.js', { keep_code: /keep_code/ }],
  'broken.js': ['Tests that passed still pass', `${REPLACE}; sed -i s/trim/trimEnd/ broken.js`, { tests: /tests/ }],
  'respelled.js': ['Each use has been replaced', 'sed -i "s/moment(/moment (/" respelled.js', {}],
};

test("what the doc says of a preset's criteria is what a run does: a named gate refuses, and nothing else does", async () => {
  const files = Object.keys(BREACHES);
  const project = createProject(Object.fromEntries(files.map((file) => [file, source(file.replace('.js', ''))])));
  await project.sh('git init -q');
  const cases = files.map((file) => `${file}) ${BREACHES[file][1]} ;;`);
  const answers = {
    loop_slug: 'todo',
    local_proxy_command: '! grep -q trimEnd broken.js',
    runtime: { worker: `case $LOOP_TARGET_ID in ${cases.join(' ')} esac`, max_rounds: 1 },
  };
  const flags = ['--preset', 'pattern=moment(', '--accept-criteria', '--answers', '-'];
  await project.cli(flags, { input: JSON.stringify(answers), reject: true });
  await project.sh('git add -A && git commit -qm start');
  const marks = project.read('loops/todo.md').match(/^- .* \(\**checked by .*\)$/gm);
  expect(marks).toHaveLength(files.length);

  const { targets } = JSON.parse((await project.cli(['run', '--json'])).stdout);
  for (const [file, [criterion, , refusal]] of Object.entries(BREACHES)) {
    const mark = marks.find((line) => line.includes(criterion));
    const target = targets.find(({ id }) => id === file);
    const [gate, symptom] = Object.entries(refusal)[0] ?? [];
    expect(mark).toContain(gate ? `checked by \`${gate}\`` : 'checked by nothing');
    expect(target, file).toMatchObject(gate ? { symptom: expect.stringMatching(symptom) } : { status: 'resolved' });
  }
});
