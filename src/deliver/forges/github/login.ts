import { TOKEN_VARIABLES } from '../../../spec/forges.ts';
import type { Processes } from '../../../sys/processes/processes.ts';

/** The hosts that GitHub runs, whose API is at `api.HOST`. */
export const GITHUB_HOSTED = /^(github\.com|github\.localhost|[\w-]+\.ghe\.com)$/;

const firstSet = (names: readonly string[]): string | undefined =>
  names.map((name) => process.env[name]?.trim()).find(Boolean);

export function gitHubApiAt(site: URL): string {
  return GITHUB_HOSTED.test(site.host) ? `${site.protocol}//api.${site.host}` : `${site.origin}/api/v3`;
}

/**
 * The token that gh would use for a host. GH_TOKEN is for github.com, so another server gets it only if a workflow
 * runs there, or if the spec names it and it has no token of its own.
 */
export async function gitHubToken(
  site: URL,
  isNamedInSpec: boolean,
  runner: Processes,
  signal: AbortSignal,
): Promise<string | undefined> {
  const isHome = GITHUB_HOSTED.test(site.host) || process.env.GITHUB_SERVER_URL === site.origin;
  const given = firstSet(isHome ? TOKEN_VARIABLES.github : TOKEN_VARIABLES.enterprise);
  if (given) return given;
  const options = { cwd: '/', timeoutMs: 60_000, signal };
  const { stdout, failure } = await runner.tryProgram('gh', ['auth', 'token', '--hostname', site.host], options);
  if (!failure && stdout) return stdout;
  return isNamedInSpec ? firstSet(TOKEN_VARIABLES.github) : undefined;
}
