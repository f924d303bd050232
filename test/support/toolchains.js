import { homedir } from 'node:os';
import { join } from 'node:path';
import { REPOSITORY } from './project.js';

/** Lets Go and Cargo work under a project's own HOME, with no network. */
export function withToolchains(project) {
  Object.assign(project.env, {
    // The cache is kept, since compiling the standard library is most of a first run.
    GOCACHE: join(REPOSITORY, '.tools/go-cache'),
    GOPROXY: 'off',
    CGO_ENABLED: '0',
    RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup'),
    CARGO_NET_OFFLINE: 'true',
  });
  return project;
}
