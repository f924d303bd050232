// What tools keep in the user's home folder, and so what a sandbox has to open or hide there.
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

const home = (path: string): string => join(homedir(), path);
const chosen = (variable: string, usual: string): string => resolve(process.env[variable] || home(usual));
const config = (path: string): string => join(chosen('XDG_CONFIG_HOME', '.config'), path);
const data = (path: string): string => join(chosen('XDG_DATA_HOME', '.local/share'), path);

/** Whether `text` calls one of `programs`, which is a regular expression. A folder of the same name does not count. */
export const calls = (text: string, programs: string): boolean =>
  new RegExp(`(?<![\\w.-])(?:${programs})(?![\\w./-])`).test(text);

/** A path that may be written to, to no lasting effect. */
export interface Throwaway {
  path: string;
  /** Its entries that a tool must write in, and can do without. Where there are no overlays, they start empty. */
  disposable?: RegExp;
}

export interface PackageCache extends Throwaway {
  /** The variable that sends its tool elsewhere, for a user who has no such folder yet. */
  variable?: string;
}

export function packageCaches(): PackageCache[] {
  const named = (variable: string, usual: string, disposable: RegExp): PackageCache => ({
    path: chosen(variable, usual),
    variable,
    disposable,
  });
  const moved = 'GOCACHE GOMODCACHE PIP_CACHE_DIR UV_CACHE_DIR YARN_CACHE_FOLDER PRE_COMMIT_HOME'.split(' ');
  const inCache =
    /^(go-build|golangci-lint|staticcheck|pip|uv|yarn|pnpm|node-gyp|deno|composer|s?ccache|pre-commit|opencode|claude.*)$/;
  return [
    named('XDG_CACHE_HOME', '.cache', inCache),
    named('npm_config_cache', '.npm', /./),
    named('CARGO_HOME', '.cargo', /^(registry|git)$/),
    named('GOPATH', 'go', /^pkg$/),
    named('GRADLE_USER_HOME', '.gradle', /^(caches|daemon|native|wrapper|workers|\.tmp)$/),
    // Old versions of nyc add a new ending to this name on each run, so it is never there.
    named('SPAWN_WRAP_SHIM_ROOT', '.node-spawn-wrap', /./),
    { path: home('.m2'), disposable: /^repository$/ },
    { path: home('.nuget'), disposable: /^packages$/ },
    { path: home('.yarn'), disposable: /^berry$/ },
    { path: home('.bun'), disposable: /^install$/ },
    { path: data('pnpm'), disposable: /^store$/ },
    ...moved.flatMap((variable) => (process.env[variable] ? named(variable, '', /./) : [])),
  ];
}

export interface AgentFiles {
  /** As for `calls`. */
  programs: string;
  folders: Throwaway[];
  /** Settings beside its folders, to which it writes too. */
  files?: string[];
  logins: string[];
  conversations: string[];
}

export function agentFiles(): AgentFiles[] {
  const claude = chosen('CLAUDE_CONFIG_DIR', '.claude');
  const codex = chosen('CODEX_HOME', '.codex');
  const pi = chosen('PI_CODING_AGENT_DIR', '.pi/agent');
  const gemini = home('.gemini');
  const ofClaude =
    /^(backups|cache|debug|file-history|plans|session-env|sessions|shell-snapshots|statsig|tasks|telemetry|todos)$/;
  return [
    {
      programs: 'claude(-agent-acp)?',
      folders: [{ path: claude, disposable: ofClaude }],
      files: [home('.claude.json')],
      logins: [join(claude, '.credentials.json')],
      conversations: [join(claude, 'projects')],
    },
    {
      programs: 'codex(-acp)?',
      folders: [{ path: codex, disposable: /^(\.?tmp|cache|log|shell_snapshots|.*\.sqlite.*)$/ }],
      logins: [join(codex, 'auth.json'), join(codex, '.credentials.json')],
      conversations: [join(codex, 'sessions')],
    },
    {
      programs: 'opencode',
      folders: [{ path: config('opencode') }, { path: join(chosen('XDG_STATE_HOME', '.local/state'), 'opencode') }],
      logins: [data('opencode/auth.json'), data('opencode/mcp-auth.json')],
      // They are in a database, which needs the whole of its folder.
      conversations: [data('opencode')],
    },
    { programs: 'pi', folders: [{ path: pi }], logins: [join(pi, 'auth.json')], conversations: [join(pi, 'sessions')] },
    {
      programs: 'gemini',
      folders: [{ path: gemini }],
      logins: [join(gemini, 'oauth_creds.json')],
      conversations: [join(gemini, 'tmp')],
    },
  ];
}

export interface Credential {
  paths: string[];
  /** The commands that need it, as for `calls`. */
  programs: string;
  /** Whether one could push with it. */
  isForPushing?: boolean;
  /** For a file that holds settings too: the only lines to hide. */
  secretLines?: RegExp;
  /** The variables that hide what no mount can. */
  hiddenBy?: Record<string, string>;
  /** The agents that keep their own login in it, as for `calls`. */
  loginOf?: string;
}

export function credentials(): Credential[] {
  const remoteGit = 'git (clone|fetch|lfs|ls-remote|pull|push|submodule)';
  const cargo = chosen('CARGO_HOME', '.cargo');
  const { SSH_AUTH_SOCK: sshAgent, DBUS_SESSION_BUS_ADDRESS: bus = '', XDG_RUNTIME_DIR: runtime } = process.env;
  const socket = (path: string): string => join(runtime || `/run/user/${process.getuid?.()}`, path);
  return [
    {
      paths: [home('.ssh'), ...(sshAgent ? [sshAgent] : [])],
      programs: `${remoteGit}|ssh|scp|rsync`,
      isForPushing: true,
    },
    // The system's keyring answers on the session bus, whose socket need not be a file.
    {
      paths: [socket('bus'), ...(bus.match(/(?<=\bpath=)[^,;]+/g) ?? [])],
      programs: `${remoteGit}|gh|glab|secret-tool`,
      isForPushing: true,
      hiddenBy: bus.includes('abstract=') ? { DBUS_SESSION_BUS_ADDRESS: 'disabled:' } : undefined,
      loginOf: 'copilot|goose',
    },
    {
      paths: [home('.git-credentials'), config('git/credentials'), home('.netrc')],
      programs: `${remoteGit}|go (get|mod)|pip3? install`,
      isForPushing: true,
    },
    {
      paths: [process.env.GH_CONFIG_DIR || config('gh'), config('glab-cli'), config('tea')],
      programs: `${remoteGit}|gh|glab|tea`,
      isForPushing: true,
    },
    {
      paths: [home('.gnupg'), socket('gnupg'), home('.password-store'), data('keyrings')],
      programs: 'gpg|pass',
      isForPushing: true,
    },
    {
      paths: [home('.npmrc'), home('.yarnrc.yml')],
      programs: '(p?npm|yarn) (add|audit|ci|i|install|outdated|up|update|upgrade|view)',
      secretLines: /^.*(_auth|_password|npmAuth).*$/gim,
    },
    { paths: [join(cargo, 'credentials'), join(cargo, 'credentials.toml')], programs: 'cargo (add|fetch|update)' },
    { paths: [home('.pypirc'), home('.gem/credentials')], programs: 'twine|gem' },
    { paths: [home('.aws')], programs: 'aws|terraform|CLAUDE_CODE_USE_BEDROCK' },
    { paths: [config('gcloud')], programs: 'gcloud|gsutil|bq|terraform|CLAUDE_CODE_USE_VERTEX' },
    { paths: [home('.azure')], programs: 'az|terraform|CLAUDE_CODE_USE_FOUNDRY' },
    { paths: [home('.terraform.d/credentials.tfrc.json'), home('.vault-token')], programs: 'terraform|vault' },
    { paths: [home('.kube')], programs: 'kubectl|helm' },
    { paths: [home('.docker/config.json')], programs: 'docker' },
    { paths: [home('.pgpass'), home('.my.cnf')], programs: 'psql|mysql' },
  ];
}
