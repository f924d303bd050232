import { once } from 'node:events';
import { mkdirSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { execa } from 'execa';
import { REPOSITORY, until } from './project.js';

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Temporal's development server on loopback, with `folder` as its home. */
export async function startTemporal(folder, ...flags) {
  const port = await freePort();
  const address = `127.0.0.1:${port}`;
  const options = { cwd: folder, env: { HOME: folder, PATH: process.env.PATH }, extendEnv: false, reject: false };
  const command = (...args) => execa('temporal', [...args, '--address', address], options);
  let child;
  const server = {
    address,
    command,
    async activities(queue, status) {
      const query = `TaskQueue = "${queue}" AND ExecutionStatus = "${status}"`;
      return JSON.parse((await command('activity', 'list', '--query', query, '--output', 'json')).stdout);
    },
    async start() {
      const own = ['--headless', '--ip', '127.0.0.1', '--port', String(port)];
      child = execa('temporal', ['server', 'start-dev', ...own, ...flags], { ...options, stdio: 'ignore' });
      await until(async () => !(await command('operator', 'namespace', 'describe', '--namespace', 'default')).failed);
    },
    async kill() {
      child.kill('SIGKILL');
      await child;
    },
  };
  await server.start();
  return server;
}

/** Makes the SDK a dependency of the project in `folder`. */
export function installSdk(folder) {
  mkdirSync(join(folder, 'node_modules'), { recursive: true });
  symlinkSync(join(REPOSITORY, 'test/tools/node_modules/@temporalio'), join(folder, 'node_modules/@temporalio'));
}
