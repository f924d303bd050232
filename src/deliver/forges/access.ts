import type { CommandRunner } from '../../spec/commands/runner.ts';
import { type ForgeName, TOKEN_VARIABLES } from '../../spec/forges.ts';
import type { LandSettings } from '../../spec/land.ts';
import { UsageError } from '../../sys/errors.ts';
import type { Git } from '../../sys/git/git.ts';
import { passwordFor } from '../../sys/git/login.ts';
import type { Forge } from './forge.ts';
import { Gitea, isGitea } from './gitea/gitea.ts';
import { GitHub } from './github/github.ts';
import { GITHUB_HOSTED, gitHubApiAt, gitHubToken } from './github/login.ts';
import { type Access, type Location, locationOf, siteOf } from './location.ts';

const GITEA_API = '/api/v1';
const TOKEN_FOR_GIT = 'LOOP_FORGE_TOKEN';

export type Chosen = Pick<LandSettings, 'forge' | 'api_url'>;

const giteaApiAt = (site: URL): string => site.href.replace(/\/?$/, GITEA_API);

/** For a remote that is a folder, GH_REPO says which repository it stands for, as it does to gh. */
function namedByVariable(): Location | undefined {
  const { GH_REPO: named = '', GH_HOST } = process.env;
  const parts = named.split('/');
  const host = parts.length === 2 ? GH_HOST || 'github.com' : parts.shift();
  return (
    locationOf(named) ??
    (host && parts.length === 2 ? { site: siteOf(host), fullName: parts.join('/'), isSsh: false } : undefined)
  );
}

async function locate(git: Git, remoteUrl: string, signal: AbortSignal): Promise<Location | undefined> {
  // A short form such as `work:acme/shop` may be one that `url.<base>.insteadOf` spells out.
  const url = /:\/\/|@/.test(remoteUrl) ? remoteUrl : await git.run('ls-remote', '--get-url', '--', remoteUrl);
  const location = locationOf(url);
  if (!location?.isSsh || GITHUB_HOSTED.test(location.site.host)) return location ?? namedByVariable();
  const options = { cwd: '/', timeoutMs: 10_000, signal };
  const { stdout } = await git.runner.tryProgram('ssh', ['-G', '--', location.site.hostname], options);
  // An alias for a server of one's own often leads to an address that its certificate does not name.
  const real = siteOf(/^hostname ([\w.-]+)$/m.exec(stdout)?.[1] ?? location.site.host);
  return GITHUB_HOSTED.test(real.host) || !location.site.host.includes('.') ? { ...location, site: real } : location;
}

async function forgeAt(site: URL, { forge, api_url }: Chosen, signal: AbortSignal): Promise<ForgeName> {
  if (forge) return forge;
  if (api_url) return api_url.endsWith(GITEA_API) ? 'gitea' : 'github';
  if (GITHUB_HOSTED.test(site.host) || site.host === process.env.GH_HOST) return 'github';
  return (await isGitea(giteaApiAt(site), signal)) ? 'gitea' : 'github';
}

/** Which forge a remote is on, and the user's token for it, which is masked from then on. Undefined for a folder. */
export async function findAccess(
  git: Git,
  runner: CommandRunner,
  remoteUrl: string,
  chosen: Chosen,
  signal: AbortSignal,
): Promise<Access | undefined> {
  const location = await locate(git.with({ signal }), remoteUrl, signal);
  if (!location) return undefined;
  const { site, fullName } = location;
  const forge = await forgeAt(site, chosen, signal);
  const apiUrl = chosen.api_url ?? (forge === 'gitea' ? giteaApiAt(site) : gitHubApiAt(site));
  const own =
    forge === 'gitea'
      ? TOKEN_VARIABLES.gitea.map((name) => process.env[name]?.trim()).find(Boolean)
      : await gitHubToken(site, chosen.api_url !== undefined, runner, signal);
  const token = own ?? passwordFor(site.origin, remoteUrl);
  if (token) runner.secrets.declareValue(`the token for ${site.host}`, token);
  return { forge, site, fullName, apiUrl, token };
}

/** A git that offers the token to the forge's host alone, and only if the user's own helpers have nothing. */
export function withToken(git: Git, { site, token }: Access): Git {
  if (!token) return git;
  const helper = `!echo username=x-access-token; echo "password=$${TOKEN_FOR_GIT}"; :`;
  return git.with({ settings: [`credential.${site.origin}.helper=${helper}`], env: { [TOKEN_FOR_GIT]: token } });
}

export function openForge(access: Access, onWait: (text: string) => void): Forge {
  const { forge, site, token } = access;
  if (token) return forge === 'gitea' ? new Gitea(access, onWait) : new GitHub(access, onWait);
  const variable = GITHUB_HOSTED.test(site.host) ? 'GH_TOKEN' : 'GH_ENTERPRISE_TOKEN';
  const fix =
    forge === 'gitea'
      ? 'Make a token under Settings > Applications there, and put it in GITEA_TOKEN.'
      : `Run "gh auth login --hostname ${site.host}", or set ${variable}. If it is not GitHub, set runtime.land.forge.`;
  throw new UsageError(`Pull requests need a login for ${site.host}.\n  ${fix}`);
}
