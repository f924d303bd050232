import { unescape as decode } from 'node:querystring';
import type { Variables } from '../processes/environment.ts';

const [ORIGIN, USER, PASSWORD] = [
  'CREATE_LOOP_GIT_ORIGIN',
  'CREATE_LOOP_GIT_USER',
  'CREATE_LOOP_GIT_PASSWORD',
] as const;

/** They carry the login that was part of a URL, so that it is in no file and among no process's arguments. */
export const LOGIN_VARIABLES = [ORIGIN, USER, PASSWORD];

/** A user's name is shorter than this, and a token in its place is not. */
const MIN_TOKEN_LENGTH = 20;

/** An HTTP URL without its login, and that login as variables. */
export function splitLogin(url: URL): { url: string; login: Variables } {
  // A % that starts no escape stands for itself, as it does for git.
  const [user = '', password = ''] = [url.username, url.password].map((part) => decode(part));
  if (!password && user.length < MIN_TOKEN_LENGTH)
    return { url: `${url.protocol}//${user && `${url.username}@`}${url.host}${url.pathname}`, login: {} };
  return {
    url: url.origin + url.pathname,
    login: { [ORIGIN]: url.origin, [USER]: password ? user : 'x-access-token', [PASSWORD]: password || user },
  };
}

/** The settings that have git use such a login. The empty helper turns off the user's own, which might store it. */
export function loginSettings(env: Variables = {}): string[] {
  const origin = env[ORIGIN] ?? process.env[ORIGIN];
  const helper = `!f() { printf 'username=%s\\npassword=%s\\n' "$${USER}" "$${PASSWORD}"; }; f`;
  return origin ? ['', helper].map((value) => `credential.${origin}.helper=${value}`) : [];
}

/** The password or token for a site that is in a remote's URL, or was taken out of it. */
export function passwordFor(origin: string, remoteUrl: string): string | undefined {
  const inUrl = /^https?:/.test(remoteUrl) && URL.canParse(remoteUrl) ? splitLogin(new URL(remoteUrl)).login : {};
  return [inUrl, process.env].find((login) => login[ORIGIN] === origin)?.[PASSWORD];
}

/** Text without what stands before the host in any URL. */
export const withoutLogins = (text: string): string => text.replace(/(?<=:\/\/)\S*@/g, '');
