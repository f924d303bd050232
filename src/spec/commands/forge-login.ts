import { readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Variables } from '../../sys/processes/environment.ts';
import { TOKEN_VARIABLES } from '../forges.ts';

const TOKENS: string[] = Object.values(TOKEN_VARIABLES).flat();
const USES_LOGIN = new RegExp(`(?<![\\w.-])(?:gh|tea)(?: +[a-z]|['"],)|\\b(?:${TOKENS.join('|')})\\b`);
const MAX_SCRIPT_BYTES = 256 * 1024;

/** The variables that hold a forge's token. The same one is often set under a second name. */
function holders(): string[] {
  const values = TOKENS.flatMap((name) => process.env[name] || []);
  return [...TOKENS, ...Object.keys(process.env).filter((name) => values.includes(process.env[name] ?? ''))];
}

/** `emptyFolder` is where gh then looks for a stored login. */
export const withoutForgeLogin = (emptyFolder: string): Variables => ({
  ...Object.fromEntries(holders().map((name) => [name, undefined])),
  GH_CONFIG_DIR: emptyFolder,
});

/** What undoes `withoutForgeLogin`. */
export const withForgeLogin = (): Variables =>
  Object.fromEntries([...holders(), 'GH_CONFIG_DIR'].map((name) => [name, process.env[name]]));

/** The text of each script that a command starts, itself or through an interpreter. */
function scriptsOf(command: string, root: string): string[] {
  const started = command.matchAll(/(?:^|[|;&(])\s*(?:(?:bash|sh|node|python3?|ruby) +)?([\w./-]+)/gm);
  return [...started].flatMap(([, word = '']) => {
    try {
      const path = resolve(root, word);
      return statSync(path).size <= MAX_SCRIPT_BYTES ? readFileSync(path, 'utf8') : [];
    } catch {
      return [];
    }
  });
}

/** Whether a command, or its script, calls gh or tea or names a token. A linter or a test runner does not, and it runs a worker's code. */
export const usesForgeLogin = (command: string, root: string): boolean =>
  [command, ...scriptsOf(command, root)].some((text) => USES_LOGIN.test(text));
