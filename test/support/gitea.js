import { execFileSync, spawn } from 'node:child_process';
import {
  chownSync,
  copyFileSync,
  existsSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { until } from './project.js';
import { freePort } from './temporal.js';

const PASSWORD = 'dummy-password';
/** Gitea will not run as root. */
const ACCOUNT = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};

const settings = (port) => `
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 60000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[api]
; Far below the default, so that a handful of items takes several pages.
MAX_RESPONSE_ITEMS = 4
[indexer]
ISSUE_INDEXER_TYPE = db
[queue]
TYPE = channel
[oauth2]
ENABLED = false
[actions]
ENABLED = false
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
`;

async function start(folder) {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const [program, config] = ['gitea', 'app.ini'].map((name) => join(folder, name));
  // Its account may be unable to reach the installed one.
  copyFileSync(execFileSync('sh', ['-c', 'command -v gitea'], { encoding: 'utf8' }).trim(), program);
  writeFileSync(config, settings(port));
  if (ACCOUNT.uid) for (const path of [folder, config]) chownSync(path, ACCOUNT.uid, ACCOUNT.gid);
  const options = { ...ACCOUNT, cwd: folder, env: { HOME: folder, PATH: process.env.PATH }, extendEnv: false };
  const place = ['--work-path', folder, '--config', config];
  const log = openSync(join(folder, 'output'), 'a');
  const server = spawn(program, [...place, 'web'], { ...options, stdio: ['ignore', log, log] });
  server.unref();
  writeFileSync(join(folder, 'pid'), String(server.pid));
  await until(() => {
    if (server.exitCode !== null) throw new Error(readFileSync(join(folder, 'output'), 'utf8'));
    return fetch(`${url}/api/v1/version`).catch(() => false);
  });
  const admin = ['--username', 'root', '--email', 'root@example.com', '--password', PASSWORD, '--admin'];
  const { stdout } = await execa(program, [...place, 'admin', 'user', 'create', ...admin, '--access-token'], options);
  writeFileSync(join(folder, 'starting.json'), JSON.stringify({ url, token: /\b[\da-f]{40}\b/.exec(stdout)[0] }));
  renameSync(join(folder, 'starting.json'), join(folder, 'ready.json'));
}

/** The first test file to ask starts it, and the others wait for that. The end of the test run stops it. */
async function sharedServer() {
  const folder = join(process.env.TEST_SCRATCH, 'gitea');
  if (mkdirSync(folder, { recursive: true })) await start(folder);
  await until(() => existsSync(join(folder, 'ready.json')));
  return JSON.parse(readFileSync(join(folder, 'ready.json'), 'utf8'));
}

/** `api('POST', 'user/repos', body)` gives the parsed reply, and rejects unless it is a success. */
function apiOf(url, authorization) {
  return async (method, path, body) => {
    const headers = { authorization, 'content-type': 'application/json' };
    const response = await fetch(`${url}/api/v1/${path}`, { method, headers, body: JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) throw new Error(`Gitea answered ${response.status} to ${method} ${path}: ${text}`);
    return text ? JSON.parse(text) : undefined;
  };
}

/** What people do to one repository. It is `owner` who acts, unless another is named. */
function repositoryOf(owner, { full_name, clone_url }) {
  const api = (method, path, body, by = owner) => by.api(method, `repos/${full_name}${path && '/'}${path}`, body);
  const repository = {
    fullName: full_name,
    url: clone_url,
    /** With the owner's login in it, for a test's own pushes. */
    pushUrl: clone_url.replace('://', `://${owner.login}:${owner.token}@`),
    api,
    /** `permission` is read, write or admin. */
    add: ({ login }, permission = 'write') => api('PUT', `collaborators/${login}`, { permission }),
    /** Branches that match `pattern` take pushes, but no force push. */
    protect: (pattern, rules) => api('POST', 'branch_protections', { rule_name: pattern, enable_push: true, ...rules }),
    archive: () => api('PATCH', '', { archived: true }),
    /** Oldest first. */
    async pulls(state = 'all') {
      const pulls = [];
      for (let page = 1; ; page++) {
        const more = await api('GET', `pulls?state=${state}&sort=oldest&page=${page}`);
        if (more.length === 0) return pulls.sort((a, b) => a.number - b.number);
        pulls.push(...more);
      }
    },
    headOf: async (branch) =>
      (await execa('git', ['ls-remote', repository.pushUrl, `refs/heads/${branch}`])).stdout.split('\t')[0],
    /** `state` is pending, success, failure or error. */
    status: (commit, state, context = 'ci', description = '') =>
      api('POST', `statuses/${commit}`, { state, context, description }),
    /** `event` is REQUEST_CHANGES, APPROVED or COMMENT, and each of `comments` is `{path, new_position, body}`. */
    review: (number, event, body, { comments, by } = {}) =>
      api('POST', `pulls/${number}/reviews`, { event, body, comments }, by),
    comment: (number, body, by) => api('POST', `issues/${number}/comments`, { body }, by),
    close: (number) => api('PATCH', `pulls/${number}`, { state: 'closed' }),
    /** `how` is merge, squash or rebase. Gitea refuses until it has checked for conflicts. */
    merge: (number, how = 'merge') =>
      until(() =>
        api('POST', `pulls/${number}/merge`, { Do: how, delete_branch_after_merge: true }).then(
          () => true,
          (error) => (/try again later/i.test(error.message) ? false : Promise.reject(error)),
        ),
      ),
    /** Pushes a committed project's `main`, and makes this its `origin`. The remote's URL has no login in it. */
    async host(project) {
      await project.sh(`git push -q ${repository.pushUrl} main
        git remote add origin ${clone_url}
        git update-ref refs/remotes/origin/main main
        git branch -qu origin/main main`);
      await until(async () => !(await api('GET', '')).empty);
    },
  };
  return repository;
}

/** A real Gitea on loopback, which all the tests of a run share. Each makes users of its own. */
export async function useGitea() {
  const { url, token } = await sharedServer();
  const asAdmin = apiOf(url, `token ${token}`);
  return {
    url,
    /** A new user, whose login starts with `name`. A loop takes `token` from GITEA_TOKEN. */
    async user(name) {
      const login = `${name}-${crypto.randomUUID().slice(0, 8)}`;
      const account = { username: login, email: `${login}@example.com`, password: PASSWORD };
      await asAdmin('POST', 'admin/users', { ...account, must_change_password: false });
      const withPassword = apiOf(url, `Basic ${btoa(`${login}:${PASSWORD}`)}`);
      const { sha1 } = await withPassword('POST', `users/${login}/tokens`, { name: 'test', scopes: ['all'] });
      const user = { login, token: sha1, api: apiOf(url, `token ${sha1}`) };
      /** A new, empty and private repository. */
      user.repository = async (repositoryName) =>
        repositoryOf(
          user,
          await user.api('POST', 'user/repos', { name: repositoryName, private: true, default_branch: 'main' }),
        );
      return user;
    },
  };
}
