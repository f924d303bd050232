import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { DiscoveryError, runDiscoveryCommand } from '../../measure/command.ts';
import { MAX_DISCOVERY_BYTES } from '../../measure/limits.ts';
import type { CommandRunner } from '../../spec/commands/runner.ts';
import type { Loop } from '../../spec/loop.ts';
import {
  chooseRepository,
  homeOf,
  knownRepositories,
  type LoopRepository,
  repositoriesPath,
} from '../../spec/repositories.ts';
import type { DiscoveryCommand } from '../../spec/schema.ts';
import { Store } from '../../state/store.ts';
import { LoopError } from '../../sys/errors.ts';
import { publish } from '../../sys/files/publish.ts';
import { splitLogin, withoutLogins } from '../../sys/git/login.ts';
import { groupBy } from '../../sys/group-by.ts';
import type { Variables } from '../../sys/processes/environment.ts';
import { hashOf } from '../../sys/text/hash.ts';
import { toJson } from '../../sys/text/json.ts';
import { printable } from '../../sys/text/phrases.ts';

/** A repository, and the login that its URL was printed with. */
export interface Listed {
  repository: LoopRepository;
  login: Variables;
}

type Address = Pick<LoopRepository, 'key' | 'source' | 'isClone'> & Pick<Listed, 'login'>;

/** As in `git@example.com:team/api.git`. */
const SCP_LIKE = /^(\w[\w.-]*@)?(\w[\w.-]*):(?![:/]\/|:)\/?(\S+)$/;

/** An @ after the first slash is that of a password with a slash in it, which git cannot use. */
const CLONE_URL = /^((https?|ssh|git):\/\/[^\s/]+\/[^\s@]+|file:\/\/.+)$/i;

function addressOf(line: string, home: string): Address {
  const spelled = line.replace(SCP_LIKE, 'ssh://$1$2/$3');
  if (!CLONE_URL.test(spelled) || !URL.canParse(spelled)) {
    const path = resolve(home, withoutLogins(line).replace(/^~(?=\/)/, homedir));
    const real = (existsSync(path) ? realpathSync(path) : path).replace(/\/\.git$/, '');
    return { key: real, source: real, isClone: false, login: {} };
  }
  const url = new URL(spelled);
  const isHttp = url.protocol.startsWith('http');
  const { url: source, login } = isHttp
    ? splitLogin(url)
    : { url: url.password ? withoutLogins(line) : line, login: {} };
  const key = (isHttp ? url.host : url.hostname) + url.pathname.replace(/(\.git)?\/*$/, '');
  // No forge tells two repositories apart by their letter case.
  return { key: url.host ? key.toLowerCase() : key, source, isClone: true, login };
}

/** Names a URL `owner/name` and a path by its folder, with more of each where two would be named alike. */
function namesOf(addresses: Pick<Address, 'key' | 'isClone'>[], extra = 0): Map<string, string> {
  const nameOf = ({ key, isClone }: (typeof addresses)[number]): string =>
    key
      .split('/')
      .slice(-(isClone ? 2 : 1) - extra)
      .join('/');
  return new Map(
    [...groupBy(addresses, nameOf)].flatMap(([name, alike]) =>
      alike.every(({ key }) => key === alike[0]?.key)
        ? alike.map(({ key }): [string, string] => [key, name])
        : [...namesOf(alike, extra + 1)],
    ),
  );
}

/** The repositories in a command's output, each once, followed by those of `earlier` that it no longer has. */
export function parseRepositories(output: string, store: Store, earlier: LoopRepository[] = []): Listed[] {
  const home = store.root;
  const lines = printable(output)
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line && !line.startsWith('#'));
  const byKey = groupBy(
    lines.map((line) => addressOf(line, home)),
    ({ key }) => key,
  );
  const addresses = [...byKey.values()].flatMap((spellings) => spellings.slice(0, 1));
  const dropped = earlier.filter(({ key }) => !byKey.has(key));
  const names = namesOf([...addresses, ...dropped]);
  // A clone holds its ledger, so its folder depends on nothing but its own address.
  const cloneOf = (key: string): string => join(store.folder, 'repositories', `${basename(key)}-${hashOf(key, 8)}`);
  const placed = ({ login, key, source, isClone }: Address, isDropped?: true): Listed => ({
    login,
    repository: {
      key,
      name: names.get(key) ?? key,
      source,
      isClone,
      root: isClone ? cloneOf(key) : key,
      home,
      isDropped,
    },
  });
  return [...addresses.map((each) => placed(each)), ...dropped.map((each) => placed({ ...each, login: {} }, true))];
}

const unknownList = (why: string): LoopError =>
  new LoopError(withoutLogins(`The repositories are unknown, since runtime.repositories ${why}`));

/** Runs `runtime.repositories`, and keeps what it printed for the commands that only read. `repo` narrows the result. */
export async function listRepositories(
  loop: Loop,
  runner: CommandRunner,
  { signal, repo }: { signal?: AbortSignal; repo?: string } = {},
): Promise<Listed[]> {
  const { loop_slug: slug, runtime } = loop.spec;
  const store = new Store(homeOf(loop), slug);
  const command = { run: runtime.repositories, ok_exit_codes: [0] } as DiscoveryCommand;
  const limits = { timeoutMs: runtime.discovery_timeout, maxBytes: MAX_DISCOVERY_BYTES };
  const { stdout } = await runDiscoveryCommand(runner, command, { root: store.root, signal }, limits).catch((error) => {
    if (!(error instanceof DiscoveryError)) throw error;
    // The command has no exit code that means "found nothing".
    throw unknownList(error.message.replace(/^Discovery /, '').replace(/\n *If that is how it says.*/, ''));
  });
  if (stdout.includes(0)) throw unknownList('printed a NUL. Have it print UTF-8 text, with one repository a line.');
  const all = parseRepositories(stdout.toString(), store, knownRepositories(store.root, slug));
  const listed = all.filter(({ repository }) => !repository.isDropped);
  // A wrong login or organisation prints nothing too, and that must not pass for a job that is done.
  if (listed.length === 0) throw unknownList('printed none. It must print clone URLs or paths, one a line.');

  const repositoriesIn = (list: Listed[]): LoopRepository[] => list.map(({ repository }) => repository);
  store.prepare();
  publish(repositoriesPath(store.root, slug), toJson(repositoriesIn(all)));
  const chosen = repo === undefined ? undefined : chooseRepository(repositoriesIn(listed), repo);
  return listed.filter(({ repository }) => !chosen || repository === chosen);
}
