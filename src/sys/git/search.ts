import { spawnSync } from 'node:child_process';

/** The tracked text files that have some text. Outside a repository there are none. It blocks, so it is not for a run. */
export function filesWith(text: string, pathspecs: string[], cwd: string): string[] {
  const args = ['grep', '-lzI', '-F', '-e', text, '--', ...pathspecs];
  const { stdout } = spawnSync('git', args, { cwd, encoding: 'utf8', maxBuffer: Number.POSITIVE_INFINITY });
  return (stdout ?? '').split('\0').filter(Boolean);
}
