import { rmSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import {
  commitAll,
  discover,
  generatePreset,
  nodeProject,
  outcomesOf,
  runPreset,
  workerFor,
} from '../../support/node-project.js';

// Loading the standard library would be most of each run's time.
const GLOBALS = 'Array<T> Boolean CallableFunction Function IArguments NewableFunction Number Object RegExp String';
const TSCONFIG = {
  'tsconfig.json': JSON.stringify({ compilerOptions: { noLib: true, types: [] }, include: ['*.ts'] }),
  'globals.d.ts': GLOBALS.replace(/\S+/g, 'interface $& {}'),
};
const BAD = 'export const amount: number = "one";\n';
const rewrite = (text) => `printf '${text}\\n' >"$id"`;

const ATTEMPTS = {
  'fixed (a).ts': [rewrite('export const amount: number = 1;'), 'resolved'],
  'comment.ts': [rewrite(`// @ts-expect-error\\n${BAD}`), 'guard "no_suppressions" failed'],
  'cast.ts': [rewrite('export const amount: number = "one" as any;'), 'guard "no_suppressions" failed'],
  'deleted.ts': ['rm "$id"', 'guard "keep_code" failed'],
  'config.ts': [`echo '{"files": ["user.ts"]}' >tsconfig.json`, 'setting changed'],
  'lib/imported.ts': [`echo 'export const there = "not now";' >importer.ts; sed -i s/one/two/ "$id"`, 'verify failed'],
  'used.ts': [rewrite('export const amount: string = "one";'), 'adds findings elsewhere'],
  'hidden.ts': ["echo 'const (' >>cast.ts", 'guard "keep_code" failed'],
};

test('a fix lands, and each cheap way off the list is refused', async () => {
  const project = nodeProject(['tsc'], {
    ...Object.fromEntries(Object.keys(ATTEMPTS).map((file) => [file, BAD])),
    ...TSCONFIG,
    'importer.ts': 'import "./lib/imported";\n',
    'user.ts': 'import { amount } from "./used";\nexport const twice = amount * 2;\n',
  });
  await commitAll(project);
  await generatePreset(project, 'tsc-errors', { worker: workerFor(ATTEMPTS), parallel: 2 });

  const { outcomes, landed } = await runPreset(project);
  expect(outcomes).toEqual(outcomesOf(ATTEMPTS));
  expect(landed).toEqual(['fixed (a).ts']);
}, 120_000);

test('the errors that a syntax error hid are new targets, and not held against its fix', async () => {
  const project = nodeProject(['tsc'], { ...TSCONFIG, 'a.ts': 'export const a = (;\n', 'b.ts': BAD });
  await commitAll(project);
  const worker = 'grep -E "TS(1109|2322)" "$LOOP_TARGET_FILE" && sed -i -E "s/= .*/= 1;/" "$LOOP_TARGET_ID"';
  await generatePreset(project, 'tsc-errors', { worker });
  expect(await runPreset(project)).toMatchObject({ exitCode: 0, outcomes: { 'a.ts': 'resolved', 'b.ts': 'resolved' } });
});

test('a fix is refused if another file gains errors, also after a TS1nnn error or in a file that was failing', async () => {
  const attempts = {
    'import.ts': [
      rewrite('import type { Amount } from "./type";\\nexport const one: Amount | string = "one";'),
      'adds findings elsewhere',
    ],
    'failing.ts': [':', expect.not.stringMatching('resolved')],
  };
  const compilerOptions = { noLib: true, types: [], module: 'esnext', verbatimModuleSyntax: true };
  const project = nodeProject(['tsc'], {
    ...TSCONFIG,
    'tsconfig.json': JSON.stringify({
      compilerOptions: { ...compilerOptions, declaration: true, emitDeclarationOnly: true },
    }),
    'type.ts': 'export type Amount = number;\n',
    'import.ts': 'import { Amount } from "./type";\nexport const one: Amount = 1;\n',
    'failing.ts': 'import { one } from "./import";\nexport const a: number = one, b: number = "b", c: number = "c";\n',
  });
  await commitAll(project);
  await generatePreset(project, 'tsc-errors', { worker: workerFor(attempts) });
  expect(await runPreset(project)).toMatchObject({ outcomes: outcomesOf(attempts), landed: [] });
});

test('TypeScript 5.4 lists errors despite emitDeclarationOnly, and writes nothing', async () => {
  const compilerOptions = { noLib: true, types: [], declaration: true, emitDeclarationOnly: true };
  const project = nodeProject(['typescript-5.4'], {
    ...TSCONFIG,
    'tsconfig.json': JSON.stringify({ compilerOptions }),
    'a.ts': BAD,
  });
  symlinkSync('../typescript-5.4/bin/tsc', project.path('node_modules/.bin/tsc'));
  await generatePreset(project, 'tsc-errors');
  await commitAll(project);
  expect(JSON.parse((await discover(project)).stdout).targets).toMatchObject([{ id: 'a.ts', finding_count: 1 }]);
  expect(await project.sh('git status --short')).toBe('');
});

test('an error in the options goes to a person, since no worker may fix it', async () => {
  const project = nodeProject(['tsc'], { ...TSCONFIG, 'tsconfig.json': '{"compilerOptions": {}' });
  await commitAll(project);
  await generatePreset(project, 'tsc-errors', { worker: 'true' });
  expect(await runPreset(project)).toMatchObject({ exitCode: 3, outcomes: { 'tsconfig.json': 'blocked' } });
});

test('a config that is broken or takes in no file, or a missing tsc, is a failed discovery', async () => {
  const project = nodeProject(['tsc'], { ...TSCONFIG, 'a.ts': BAD, 'app/tsconfig.json': '{}' });
  await generatePreset(project, 'tsc-errors');
  const fails = async (cause) =>
    expect(await discover(project)).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(cause) });
  project.write('tsconfig.json', '{"compilerOptions": {"noLib": true, "strcit": true}}');
  await fails(/Unknown compiler option/);
  project.write('tsconfig.json', '{"files": [], "references": [{"path": "app"}]}');
  await fails(/^ *tsconfig.json takes in no file/m);
  rmSync(project.path('node_modules'), { recursive: true });
  await fails(/not found/);
});

test('in a workspace, two packages that fail in src/index.ts are two targets, with the preset and under pnpm', async () => {
  const inPackage = (name) =>
    Object.entries({
      'package.json': JSON.stringify({ name, scripts: { types: 'tsc --noEmit' } }),
      'tsconfig.json': TSCONFIG['tsconfig.json'].replace('*.ts', '**/*.ts'),
      'globals.d.ts': TSCONFIG['globals.d.ts'],
      'src/index.ts': BAD,
    }).map(([file, text]) => [`packages/${name}/${file}`, text]);
  const files = Object.fromEntries(['api', 'web'].flatMap(inPackage));
  const project = nodeProject(['tsc', 'pnpm'], { ...files, 'pnpm-workspace.yaml': 'packages: [packages/*]\n' });
  const ids = ['packages/api/src/index.ts', 'packages/web/src/index.ts'];
  const target_discovery_command = { run: 'node_modules/.bin/pnpm -r run types', format: 'tsc' };
  await project.generate({ target_discovery_command, target_identity_key: 'file' });
  expect(
    JSON.parse((await discover(project)).stdout)
      .targets.map(({ id }) => id)
      .sort(),
  ).toEqual(ids);

  rmSync(project.path('loops'), { recursive: true });
  await commitAll(project);
  await generatePreset(project, 'tsc-errors', { worker: 'sed -i s/number/string/ "$LOOP_TARGET_ID"' });
  expect(await runPreset(project)).toMatchObject({ exitCode: 0, landed: ids });
});
