import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { CLI, until } from './project.js';

let opened = 0;

/** Runs the built command in a real terminal. */
export const openTerminal = (project, args = [], options = {}) =>
  openShell(project, [process.execPath, CLI, ...args], options);

/** Runs any program in a real terminal: a tmux server of its own. A concurrent test passes its `context`. */
export async function openShell(project, command, { columns = 100, rows = 50, env = {}, context } = {}) {
  const name = join(project.tmp, `terminal-${++opened}`);
  const tmux = (...words) => project.exec('tmux', ['-u', '-f', '/dev/null', '-S', name, ...words], { env });
  const script = 'trap : INT; "$@"; echo $? >"$0.exit"; exec sleep 600';
  const size = ['-x', String(columns), '-y', String(rows)];
  await tmux('new-session', '-d', ...size, 'bash', '--norc', '-c', script, name, ...command);
  (context?.onTestFinished ?? onTestFinished)(() => tmux('kill-server'));

  const terminal = {
    /** What is on the screen now, or with `-S -` also what has scrolled off it. */
    screen: async (...flags) => (await tmux('capture-pane', '-p', '-J', ...flags)).stdout,
    press: (...keys) => tmux('send-keys', ...keys),
    async type(text) {
      if (text) await tmux('send-keys', '-l', '--', text);
      await terminal.press('Enter');
    },
    async paste(text) {
      await tmux('set-buffer', '--', text);
      await tmux('paste-buffer', '-p');
    },
    async waitFor(pattern) {
      const shows = (screen) => (typeof pattern === 'string' ? screen.includes(pattern) : pattern.test(screen));
      let screen;
      try {
        await until(async () => {
          screen = await terminal.screen();
          return shows(screen);
        });
      } catch {
        throw new Error(`The screen never showed ${pattern}:\n${screen}`);
      }
      return screen;
    },
    exitCode: async () => Number(await until(() => existsSync(`${name}.exit`) && readFileSync(`${name}.exit`, 'utf8'))),
  };
  return terminal;
}
