import type { AgentSettings } from '../../../spec/agent.ts';
import type { Runtime } from '../../../spec/runtime.ts';
import { UsageError } from '../../../sys/errors.ts';
import { isInstalled } from '../installed.ts';

export function requireTmux(): void {
  if (isInstalled('tmux')) return;
  const install = process.platform === 'darwin' ? 'brew install tmux' : 'sudo apt install tmux';
  throw new UsageError(`An interactive agent runs in tmux, which is not on PATH.\n  Install it with: ${install}`);
}

/** A warning for each configured limit that cannot be kept, since an interface reports neither turns nor cost. */
export function interactiveWarnings(settings: AgentSettings, runtime: Pick<Runtime, 'budget_usd'>): string[] {
  const limits = { max_turns: settings.max_turns, budget_usd: settings.budget_usd ?? runtime.budget_usd };
  return Object.entries(limits).flatMap(([name, value]) =>
    value === undefined
      ? []
      : `${settings.name} is interactive, so ${name} does not limit it. Limit it with timeout and max_duration.`,
  );
}
