import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { REPOSITORY } from './project.js';

/** Puts a bash script on the project's PATH as `name`. It finds its stdin in `$prompt`. */
export function fakeCli(project, name, script, { readsPrompt = true } = {}) {
  const bin = join(project.home, 'bin');
  mkdirSync(bin, { recursive: true });
  writeFileSync(join(bin, name), `#!/usr/bin/env bash\n${readsPrompt ? 'prompt=$(cat)' : ''}\n${script}\n`, {
    mode: 0o755,
  });
  project.env.PATH = bin + delimiter + project.env.PATH;
}

/** A shell command that prints these events. */
export function printing(events) {
  return `cat <<'EVENTS'\n${events.map((event) => JSON.stringify(event)).join('\n')}\nEVENTS`;
}

/** The events that a real CLI printed, from test/fixtures/agents. */
export function recording(name) {
  const lines = readFileSync(join(REPOSITORY, `test/fixtures/agents/${name}.jsonl`), 'utf8');
  return lines.trim().split('\n').map(JSON.parse);
}

/** What claude prints for a conversation that ends well. */
export function claudeReply({ text = 'Done.', cost = 0.01, ...result } = {}) {
  const usage = { input_tokens: 100, output_tokens: 20 };
  return [
    { type: 'system', subtype: 'init', session_id: 'scripted' },
    { type: 'assistant', message: { id: 'msg_1', content: [{ type: 'text', text }], usage } },
    { type: 'result', subtype: 'success', is_error: false, result: text, total_cost_usd: cost, usage, ...result },
  ];
}

/** A `claude` that runs `script` in its folder, with the LOOP_ variables and `$prompt`. If that fails, it dies midway. */
export function scriptedClaude(project, script, reply = {}) {
  const events = claudeReply(reply);
  const result = events.pop();
  fakeCli(project, 'claude', `${printing(events)}\n(\n:\n${script}\n) >&2 || exit\n${printing([result])}`);
}

/** The settings of an agent that speaks the Agent Client Protocol, and takes `steps`. See scripted-acp.js. */
export function scriptedAcp(...steps) {
  const args = [join(REPOSITORY, 'test/support/scripted-acp.js'), JSON.stringify(steps)];
  return { name: 'acp', program: process.execPath, args };
}
