import { describe, expect, test } from 'vitest';
import { FIX } from '../../support/loops.js';
import { until } from '../../support/project.js';
import { committedLoop } from '../../support/repository.js';
import { runWorkerTable } from '../../support/worker-table.js';

const NEST = (folder) =>
  `git init -q ${folder}; echo : >${folder}/x.sh; git -C ${folder} add .; git -C ${folder} commit -qm x`;
const IS_ROOT = process.getuid() === 0;
const ODD_NAMES = ['-rf', ':(top)*', 'a "b" \\c', 'café'];

describe('the change', () => {
  const files = {
    '.gitignore': 'lib/\n*.log\n',
    'main.sh': '',
    ...Object.fromEntries(
      ['file', 'folder/a', 'linked/a', 'plain', 'tool', 'read-only', 'pipe', 'generated', 'hidden', 'replaced'].map(
        (name) => [name, `${name}\n`],
      ),
    ),
    'dos.txt': 'one\r\ntwo\r\n',
  };
  const prepare = `
    ${NEST('~/module')}; git -C ~/module commit -q --allow-empty -m later
    git -c protocol.file.allow=always submodule -q add ~/module module
    echo '*.txt text' >.gitattributes; echo kept >kept.log; git add -f .gitattributes kept.log; git commit -qm more
    git update-index --assume-unchanged dos.txt`;

  const ROWS = [
    [
      'needs an ignored file',
      'mkdir -p src/lib; echo : >src/lib/util.sh; echo ". src/lib/util.sh" >>main.sh',
      expect.stringContaining('src/lib/util.sh, which git ignores'),
    ],
    ['leaves an ignored file', 'echo noise >debug.log', []],
    [
      'adds an ignored file by force',
      'mkdir lib; echo : >lib/a.sh; touch lib/b.sh; git add -f lib/a.sh; echo ". lib/a.sh" >>main.sh',
      ['A lib/a.sh', 'M main.sh'],
    ],
    ['edits a tracked file that is ignored', 'echo more >>kept.log', ['M kept.log']],
    [
      'ignores a file and untracks it',
      'echo generated >>.gitignore; git rm -q --cached generated',
      ['M .gitignore', 'D generated'],
    ],
    ['empties its index', 'rm .git/index; git add main.sh', []],
    ['hides an edit from its own git', 'git update-index --assume-unchanged hidden; echo more >>hidden', ['M hidden']],
    ['leaves a nested repository', `${NEST('upstream')}; git init -q empty; git add upstream; git commit -qm mine`, []],
    [
      'needs a nested repository',
      `${NEST('upstream')}; echo ". upstream/x.sh" >>main.sh`,
      expect.stringContaining('of its own: upstream/'),
    ],
    ['makes a repository of a tracked folder', 'git init -q folder; touch folder/b', ['A folder/b']],
    ['commits inside a submodule', 'echo : >>module/x.sh; git -C module commit -qam mine; git commit -qam mine', []],
    [
      'needs a commit inside a submodule',
      'cd module; touch y.sh; git add .; git commit -qm mine; cd ..; echo ". module/y.sh" >>main.sh',
      expect.stringContaining('of its own: module'),
    ],
    [
      'needs a new file inside a submodule',
      'touch module/y.sh; echo ". module/y.sh" >>main.sh',
      expect.stringContaining('of its own: module'),
    ],
    ['renormalises line ends', 'touch dos.txt; git add --renormalize .; git commit -qm mine', []],
    ['turns a file into a folder', 'rm file; mkdir file; touch file/a', ['D file', 'A file/a']],
    ['turns a folder into a file', 'rm -r folder; touch folder', ['A folder', 'D folder/a', 'D folder/b']],
    ['turns a folder into a link', 'mv linked moved; ln -s moved linked', ['A linked', 'D linked/a', 'A moved/a']],
    ['turns a file into a broken link', 'ln -sf nowhere plain', ['T plain']],
    ['links to its checkout', 'ln -s "$PWD/main.sh" link', expect.stringContaining('temporary checkout')],
    ['makes a file executable', 'chmod +x tool', ['M tool']],
    [
      'makes a file and a folder read-only',
      'mkdir fixed; touch fixed/a; echo more >>read-only; chmod a-w read-only fixed',
      ['A fixed/a', 'M read-only'],
    ],
    [
      'is refused, and leaves an ignored folder unreadable',
      'mkdir x.log; chmod 0 x.log; echo false >>main.sh',
      expect.stringContaining('check "main"'),
    ],
    [
      'leaves a file unreadable',
      'echo x >locked; chmod 0 locked',
      IS_ROOT ? ['A locked'] : expect.stringMatching(/cannot be captured.*locked/),
    ],
    ['turns a file into a pipe', 'rm pipe; mkfifo pipe', expect.stringMatching(/cannot be captured.*pipe/)],
    [
      'gives files odd names',
      `touch -- ${ODD_NAMES.map((name) => `'${name}'`).join(' ')}`,
      ODD_NAMES.map((name) => `A ${name}`),
    ],
    ['gives a file a name that is not UTF-8', "touch $'caf\\xe9'", expect.stringMatching(/cannot be captured.*UTF-8/)],
    ['puts a line break in a name', "touch $'new\\nline'", expect.stringContaining('has a line break in the name')],
    ['comes after all of these', '', []],
    ['moves a submodule to a commit that the project has', 'git -C module checkout -q HEAD~', ['M module']],
  ].map(([name, script, landed]) => [name, `${script}\nfix`, landed]);

  const outcomeOf = runWorkerTable(ROWS, {
    files,
    prepare,
    runtime: { checks: [{ name: 'main', run: 'bash -e main.sh' }], may_edit: ['main.sh', '.gitignore'] },
  });

  test.each(ROWS)('of a worker that %s', async (name, _, landed) => {
    expect((await outcomeOf(name)).landed).toEqual(landed);
  });
});

describe("a finished step's files, after kill -9,", () => {
  async function resumed(step, meanwhile = '') {
    const steps = [{ run: `echo >>~/ran; ${step}` }, { run: `[ -e ~/hung ] || { touch ~/hung; sleep 300; }; ${FIX}` }];
    const files = { '.gitignore': '*.log\n', file: 'one\n', gone: '', tool: '' };
    const project = await committedLoop(['a'], { steps }, { files });
    await project.sh('echo user >user; git add user; git commit -qm user');
    const first = project.cli(['run']);
    await until(() => project.exists('../home/hung'));
    first.kill('SIGKILL');
    await first;
    await project.sh(meanwhile);
    const { exitCode, stderr } = await project.run();
    expect(exitCode, stderr).toBe(0);
    const landed = (await project.sh('git show --format= --name-status --no-renames'))
      .replaceAll('\t', ' ')
      .split('\n');
    return { project, landed, runs: project.read('../home/ran').length };
  }

  test('come back on a tip that has moved, whatever their kind, and without the move of HEAD', async () => {
    const step =
      'git reset -q --hard HEAD~; rm file gone; mkdir file; ln -s x file/link; chmod +x tool; echo x >a.log; git add -f a.log';
    const { landed, runs } = await resumed(step, 'touch later; git add later; git commit -qm later');
    expect([runs, landed]).toEqual([1, ['A a.log', 'D file', 'A file/link', 'D gone', 'D todo/a', 'M tool']]);
  });

  test('are made again if they conflict with the new tip', async () => {
    const { project, runs } = await resumed('echo step >>file', 'echo user >>file; git commit -qam later');
    expect([runs, project.read('file')]).toEqual([2, 'one\nuser\nstep\n']);
  });
});
