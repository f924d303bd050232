import { type Agent, withoutShellTimeout } from '../agent.ts';

/** Any program that speaks the Agent Client Protocol on stdio. */
export const acp: Agent = {
  name: 'acp',
  help: { install: '', login: 'start it yourself to log in' },
  // The protocol makes cost optional, and the agents that give one give it only at the end.
  supports: { max_turns: 'counted', budget_usd: 'none' },
  retriesSilently: true,
  invoke: ({ args }) => ({
    args,
    // The adapters of codex and claude need what those CLIs do, and the protocol cannot say it.
    env: {
      CODEX_CONFIG: process.env.CODEX_CONFIG ?? '{"allow_login_shell":false}',
      ...withoutShellTimeout('BASH_DEFAULT_TIMEOUT_MS', 'BASH_MAX_TIMEOUT_MS'),
    },
  }),
  connect: async (call, dialogue) => (await import('./connection.ts')).connect(call, dialogue),
};
