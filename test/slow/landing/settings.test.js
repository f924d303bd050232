import { expect, test } from 'vitest';
import { drop, findingsLoop } from '../../support/findings.js';
import { committedLoop } from '../../support/repository.js';

const ONCE = { fail_condition_rule: { threshold: 1 } };

test("a worker may not edit discovery's script or a tool's settings, and the refusal says what would allow it", async () => {
  const worker = `${drop('x')}; case $LOOP_TARGET_ID in
    src/script) echo '# note' >>lint.sh;;
    src/biome) echo {} >biome.json;;
    src/golangci) echo 'linters: {}' >.golangci.yml;;
    src/allowed) echo {} >src/texts.json;;
    src/protected) echo {} >src/keys.json;;
  esac`;
  const files = Object.fromEntries(
    ['script', 'biome', 'golangci', 'allowed', 'protected'].map((name) => [name, 'bad:x']),
  );
  const project = await findingsLoop(files, { worker, may_edit: ['src/*.json'], protect: ['keys.json'] });
  const { targets } = await project.run();
  expect(await project.subjects()).toEqual(['todo: fix src/allowed']);
  expect(targets['src/script'].reason).toContain('it changes lint.sh, a file that discovery executes');
  expect(targets['src/biome'].reason).toContain('may_edit: ["src/*.json", biome.json]');
  expect(['golangci', 'protected'].map((name) => targets[`src/${name}`].symptom)).toEqual([
    'setting changed',
    'protected file changed',
  ]);
});

test('a target that is a setting may change only on the lines of its findings', async () => {
  const worker = `${drop('x')}; [ $LOOP_TARGET_ID = src/a.cfg ] || sed -i s/strict/lax/ "$LOOP_TARGET_ID"`;
  const project = await findingsLoop({ 'a.cfg': 'strict bad:x', 'b.cfg': 'strict bad:x' }, { worker });
  expect((await project.run()).targets['src/b.cfg'].reason).toContain('on line 2, which has no finding');
  expect(await project.subjects()).toEqual(['todo: fix src/a.cfg']);
});

/** It passes over a file that has a stub, stops at the first syntax error, and finds a use only while `lib` lacks the name. */
const CHECKER = `#!/bin/bash
for file in src/*.m; do
  [ -e "$file"i ] && continue
  grep -Hn ')]}' "$file" | sed -E 's/^([^:]+:[0-9]+):.*/\\1: error: invalid [syntax]/' | grep . && exit 1
  grep -Hn '^use ' "$file" | while IFS=: read -r _ line text; do
    grep -qx "\${text#use }" lib || echo "$file:$line: error: no $text [undefined]"
  done
done; true`;

test('a finding is gone only if the tool still reads its file', async () => {
  const worker = `case $LOOP_TARGET_ID in
    src/a.m) echo shared >>lib;;
    src/stub.m) echo stub >src/stub.mi;;
    src/moved.m) sed 1d src/moved.m >elsewhere.m; sed -i 2,3d src/moved.m;;
    src/touched.m) echo stub >src/touched.mi; sed -i s/other/another/ src/touched.m;;
  esac`;
  const project = await committedLoop(
    [],
    { worker },
    {
      files: {
        'check.sh': CHECKER,
        lib: 'old\n',
        'src/a.m': 'use shared\n',
        'src/b.m': 'use shared\n',
        'src/stub.m': 'use one\n',
        'src/moved.m': 'keep this first line\nuse two\nand a line that goes with it\n',
        'src/touched.m': 'use other\n',
      },
      fields: { target_discovery_command: { run: './check.sh', format: 'gnu' }, target_identity_key: 'file', ...ONCE },
    },
  );
  const { targets } = await project.run();
  expect(await project.sh('git diff --name-only :/start')).toBe('lib');
  expect(targets['src/b.m'].status).toBe('resolved');
  for (const id of ['src/stub.m', 'src/touched.m'])
    expect(targets[id].reason).toContain(`the tool does not read ${id}`);
  expect(targets['src/moved.m'].reason).toContain('the tool does not read elsewhere.m');
});

test('without a format, a TODO that moves to other files is not fixed', async () => {
  const worker = `sed -i /TODO/d "\${LOOP_TARGET_ID%%:*}"; [[ $LOOP_TARGET_ID = src/b* ]] || echo 'TODO later' | tee -a src/c >>src/d`;
  const project = await committedLoop(
    [],
    { worker },
    {
      files: { 'src/a': 'one\nTODO a\n', 'src/b': 'two\nTODO b\n', 'src/c': 'three\n', 'src/d': 'four\n' },
      fields: { target_discovery_command: 'grep -rn TODO src || true', ...ONCE },
    },
  );
  const { targets } = await project.run();
  expect(targets['src/a:2:TODO a'].reason).toMatch(
    /adds targets in files that it changes: src\/[cd]:2:TODO later; src/,
  );
  expect(await project.sh('git diff --name-only :/start')).toBe('src/b');
});
