import { UsageError } from '../../../sys/errors.ts';
import { isInstalled } from '../installed.ts';

export function requireTmux(): void {
  if (isInstalled('tmux')) return;
  const install = process.platform === 'darwin' ? 'brew install tmux' : 'sudo apt install tmux';
  throw new UsageError(`An interactive agent runs in tmux, which is not on PATH.\n  Install it with: ${install}`);
}
