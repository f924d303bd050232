import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import type { AgentCall } from './agent.ts';

// codex has no list of commands: it runs any, in a sandbox. So `allow` opens what that would keep from those listed.

const NODE_INSTALLS = ['install', 'i', 'ci', 'add', 'update', 'upgrade', 'dedupe', 'audit', 'outdated', 'view', 'info'];

/** The subcommands with which a program needs the network. */
const ONLINE = new Map<string, string[] | 'all'>([
  ['gh', 'all'],
  ['curl', 'all'],
  ['wget', 'all'],
  ['git', ['fetch', 'pull', 'push', 'clone', 'ls-remote', 'submodule']],
  ['npm', NODE_INSTALLS],
  ['pnpm', NODE_INSTALLS],
  ['yarn', NODE_INSTALLS],
  ['pip', ['install', 'download']],
  ['uv', ['add', 'sync', 'lock', 'pip']],
  ['cargo', ['add', 'fetch', 'update']],
  ['go', ['get', 'mod']],
]);

function userCache(env: NodeJS.ProcessEnv): string {
  if (process.platform === 'darwin') return join(homedir(), 'Library/Caches');
  return env.XDG_CACHE_HOME || join(homedir(), '.cache');
}

/** The caches without which a program fails. */
function cachesOf(program: string, isOnline: boolean, env = process.env): string[] {
  if (program === 'go') {
    const modules = env.GOMODCACHE || join(env.GOPATH || join(homedir(), 'go'), 'pkg');
    return [env.GOCACHE || join(userCache(env), 'go-build'), ...(isOnline ? [modules] : [])];
  }
  if (!isOnline) return [];
  if (program === 'npm') return [env.npm_config_cache || join(homedir(), '.npm')];
  if (program === 'uv') return [env.UV_CACHE_DIR || join(homedir(), '.cache/uv')];
  return program === 'cargo' ? [join(env.CARGO_HOME || join(homedir(), '.cargo'), 'registry')] : [];
}

function needsOf(command: string): { program: string; isOnline: boolean } {
  const [path = '', subcommand] = command.replace(/^(?:\w+=\S*\s+)+/, '').split(/\s+/);
  const program = basename(path);
  const online = ONLINE.get(program);
  const isOnline = online !== undefined && (online === 'all' || !subcommand || online.includes(subcommand));
  return { program, isOnline };
}

/** The top of the repository that `folder` is in, and its git folder. Nothing for a linked worktree, whose is elsewhere. */
function repositoryFolders(folder: string): string[] {
  const gitFolder = join(folder, '.git');
  const found = statSync(gitFolder, { throwIfNoEntry: false });
  if (found) return found.isDirectory() ? [folder, gitFolder] : [];
  return dirname(folder) === folder ? [] : repositoryFolders(dirname(folder));
}

/** The arguments that widen `workspace-write` for a call. The user's own git folder is opened only if git is allowed. */
export function sandboxOpenings({ cwd, folder, allow, isInCheckout }: AgentCall): string[] {
  const needs = allow.map(needsOf);
  const usesGit = isInCheckout || needs.some(({ program }) => program === 'git');
  const writable = new Set([
    ...(folder ? [folder] : []),
    ...(usesGit ? repositoryFolders(cwd) : []),
    ...needs.flatMap(({ program, isOnline }) => cachesOf(program, isOnline)),
  ]);
  return [
    ...[...writable].flatMap((path) => ['--add-dir', path]),
    ...(needs.some(({ isOnline }) => isOnline) ? ['--config', 'sandbox_workspace_write.network_access=true'] : []),
  ];
}
