import { existsSync, mkdirSync, readFileSync, statSync } from 'node:fs';
import type { Role } from '../../spec/commands/roles.ts';
import { landOf } from '../../spec/land.ts';
import type { Spec } from '../../spec/schema.ts';
import { publish } from '../../sys/files/publish.ts';
import type { Mount } from './bubblewrap.ts';
import { realPath } from './bubblewrap.ts';
import type { Credential } from './home.ts';
import { agentFiles, calls, credentials } from './home.ts';

/** Which credentials a command gets: those of the programs that it names, itself or in `allow`. */
export function neededBy(command: string, role: Role, spec: Spec): (credential: Credential) => boolean {
  const { allow = [], isolation } = spec.runtime;
  // A variable may tell an agent to reach its model through a cloud's login.
  const clouds = Object.keys(process.env).filter((name) => name.startsWith('CLAUDE_CODE_USE_'));
  const named = [command, ...(role === 'worker' ? [...allow, ...clouds] : [])].join('\n');
  return ({ programs, isForPushing, loginOf }) => {
    if ((isForPushing && isolation === 'scratch') || (loginOf && calls(command, loginOf))) return true;
    return calls(named, programs) && !(isForPushing && landOf(spec).to === 'pull_requests');
  };
}

/** Makes a file or folder at `blank` that is like the one at `path`, with no secret in it. */
function makeBlank(path: string, blank: string, { secretLines }: Credential): string {
  if (statSync(path).isDirectory()) mkdirSync(blank, { recursive: true });
  else if (!existsSync(blank)) publish(blank, secretLines ? readFileSync(path, 'utf8').replace(secretLines, '') : '');
  return blank;
}

/** A read-only mount for each credential that the user has: the real one, or a blank that is kept at `placeOf` it. */
export function credentialMounts(
  isShown: (credential: Credential) => boolean,
  command: string,
  placeOf: (path: string) => string,
): Mount[] {
  const logins = agentFiles()
    .filter(({ programs }) => !calls(command, programs))
    .map(({ logins: paths, programs }): Credential => ({ paths, programs }));
  return [...credentials(), ...logins].flatMap((credential) =>
    credential.paths.filter(realPath).map((path): Mount => {
      const source = isShown(credential) ? undefined : makeBlank(path, placeOf(path), credential);
      return { path, access: 'read', source };
    }),
  );
}

export const credentialVariables = (isShown: (credential: Credential) => boolean): Record<string, string> =>
  Object.assign({}, ...credentials().map((credential) => (isShown(credential) ? {} : credential.hiddenBy)));

/** A commit cannot be signed with a key that is hidden, and what lands is committed anew, outside the sandbox. */
export function withoutSigning({ runtime }: Spec): Record<string, string> {
  if (runtime.isolation === 'scratch') return {};
  const settings = `${process.env.GIT_CONFIG_PARAMETERS ?? ''} 'commit.gpgSign=false' 'tag.gpgSign=false'`;
  return { GIT_CONFIG_PARAMETERS: settings.trim() };
}
