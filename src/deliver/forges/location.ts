import type { ForgeName } from '../../spec/forges.ts';

/** Where a repository is, going by a remote's URL. */
export interface Location {
  /** The forge's front page, with no login in it. Gitea's may have a path. */
  site: URL;
  /** `owner/name` */
  fullName: string;
  /** Its host may then be an alias, from the user's SSH configuration. */
  isSsh: boolean;
}

/** All that it takes to reach a repository. */
export interface Access extends Pick<Location, 'site' | 'fullName'> {
  forge: ForgeName;
  apiUrl: string;
  token?: string;
}

/** The front page of a host whose URL gives no scheme for it. */
export function siteOf(host: string): URL {
  const name = host.toLowerCase().replace(/^(ssh|www)\.github\.com$/, 'github.com');
  return new URL(`${name === 'github.localhost' ? 'http' : 'https'}://${name}`);
}

/** Undefined for a folder on this machine. */
export function locationOf(remoteUrl: string): Location | undefined {
  const asUrl = remoteUrl.includes('://') ? remoteUrl : remoteUrl.replace(/^([^/:]+):\/?/, 'ssh://$1/');
  if (!/^(https?|git|(git\+)?ssh):/i.test(asUrl) || !URL.canParse(asUrl)) return undefined;
  const { protocol, hostname, origin, pathname } = new URL(asUrl);
  const [, above, fullName] = /^(.*)\/([^/]+\/[^/]+?)(?:\.git)?\/*$/.exec(pathname) ?? [];
  if (!fullName) return undefined;
  const isWeb = protocol.startsWith('http') && !/(^|\.)github\.com$/.test(hostname);
  return { site: isWeb ? new URL(origin + above) : siteOf(hostname), fullName, isSsh: protocol.includes('ssh') };
}
