import { mkdirSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { createProject, REPOSITORY } from './project.js';

/** Lets Go and Cargo work under a project's own HOME, with no network. */
export function withToolchains(project) {
  Object.assign(project.env, {
    // The cache is kept, since compiling the standard library is most of a first run.
    GOCACHE: join(REPOSITORY, '.tools/go-cache'),
    GOPROXY: 'off',
    CGO_ENABLED: '0',
    // If Cargo is rustup's, its toolchains are under the real home folder.
    RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup'),
    CARGO_NET_OFFLINE: 'true',
  });
  mkdirSync(project.env.GOCACHE, { recursive: true });
  return project;
}

let filled;

/** The same for Go in a sandbox, which reads the cache but throws away what it adds. So the cache is filled first. */
export async function withGo(project) {
  filled ??= withToolchains(
    createProject({
      'go.mod': 'module cache\n\ngo 1.21\n',
      'cache_test.go': 'package cache\n\nimport "testing"\n\nfunc TestNothing(t *testing.T) {}\n',
    }),
  ).sh('go vet && go test');
  await filled;
  return withToolchains(project);
}

/** Puts Pyright, and no other of the tests' own tools, on a project's PATH. */
export function withPyright(project) {
  const bin = join(project.home, 'pyright');
  mkdirSync(bin);
  symlinkSync(join(REPOSITORY, 'test/tools/node_modules/.bin/pyright'), join(bin, 'pyright'));
  project.env.PATH = bin + delimiter + project.env.PATH;
  return project;
}
