import { afterAll, describe, expect, test } from 'vitest';
import { Pipes } from '../../../src/sys/processes/pipes.ts';
import { runProgram } from '../../../src/sys/processes/program.ts';
import { runCommand } from '../../../src/sys/processes/shell.ts';

const tag = `TEST_${process.pid}=1`;
const pool = process.platform === 'linux' ? new Pipes() : undefined;
afterAll(() => pool?.close());

async function run(command, pipes, { apart = false } = {}) {
  const printed = { stdout: '', stderr: '' };
  const into = (name) => (chunk) => {
    printed[name] += chunk;
  };
  const handlers = { onStdout: into('stdout'), onStderr: apart ? into('stderr') : undefined };
  const { exitCode } = await runCommand(command, { cwd: '/', env: process.env, tag, ...handlers }, pipes);
  return { exitCode, ...printed };
}

test('a command may open /dev/stdout and /dev/stderr by name', async () => {
  const script = 'echo one >/dev/stdout; echo two >/dev/stderr; echo three | tee /dev/stderr';
  const expected = { exitCode: 0, stdout: 'one\nthree\n', stderr: 'two\nthree\n' };
  expect(await run(script, pool, { apart: true })).toEqual(expected);
  expect(await run(['sh', '-c', script], pool, { apart: true })).toEqual(expected);
});

describe.each([
  ["this system's pipes", pool],
  ["Node's pipes, as on macOS", undefined],
])('with %s', (_, pipes) => {
  test('merged output keeps its order', async () => {
    const { exitCode, stdout } = await run('echo 1; echo 2 >&2; echo 3; echo 4 >&2; exit 3', pipes);
    expect([exitCode, stdout]).toEqual([3, '1\n2\n3\n4\n']);
  });

  test('commands that run at once each get their own output', async () => {
    const numbers = Array.from({ length: 12 }, (_, number) => `${number}\n`);
    const results = await Promise.all(numbers.map((number) => run(`echo ${number}`, pipes)));
    expect(results.map(({ stdout }) => stdout)).toEqual(numbers);
  });

  test('a program gets its words as they are', async () => {
    expect((await run(['printf', '%s|', 'a b', '$HOME'], pipes)).stdout).toBe('a b|$HOME|');
  });

  test('a program that is missing fails as it would in a shell', async () => {
    expect(await run(['no-such-agent'], pipes)).toMatchObject({
      exitCode: 127,
      stdout: 'no-such-agent: command not found\n',
    });
  });
});

describe('runProgram', () => {
  const options = { cwd: '/', timeoutMs: 60_000 };

  test('returns the bytes that were printed, less the last newline', async () => {
    const input = Buffer.from('\xef\xbb\xbfcaf\xe9\n\n', 'latin1');
    const { stdout } = await runProgram('cat', [], { ...options, input, encoding: 'latin1' }, tag);
    expect(stdout).toBe('\xef\xbb\xbfcaf\xe9\n');
  });

  test.each([
    ['sh', ['-c', 'echo why >&2; exit 2'], { input: 'x'.repeat(1e6) }, 'why'],
    ['sh', ['-c', 'kill $$'], {}, 'sh was ended by SIGTERM.'],
    ['sh', ['-c', 'sleep 300; :'], { timeoutMs: 20 }, 'sh did not finish within 20ms.'],
    ['no-such-program', [], {}, 'no-such-program is not on PATH. Install it.'],
    ['true', [], { cwd: '/no/such/folder' }, '/no/such/folder is gone.'],
  ])('says why %s %j failed', async (file, args, more, failure) => {
    expect((await runProgram(file, args, { ...options, ...more }, tag)).failure).toBe(failure);
  });
});
