import { mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { runningCommands, startMockModel } from './mock-model.js';
import { REPOSITORY } from './project.js';

export const AGENT_NAMES = ['claude', 'codex', 'opencode', 'pi'];
export const ACP_PROGRAMS = ['claude-agent-acp', 'codex-acp'];

// scripts/test-external.sh installs these.
const TOOLS = join(REPOSITORY, 'test/tools/node_modules');
const MODEL = 'claude-sonnet-4-5';

const codexSettings = (url) => `model = "mock"
model_provider = "mock"
check_for_update_on_startup = false
# The tests' HOME is under /tmp, and must be as closed to codex as a real one.
[sandbox_workspace_write]
exclude_slash_tmp = true
[analytics]
enabled = false
[features]
plugins = false
[model_providers.mock]
name = "mock"
base_url = "${url}/v1"
env_key = "MOCK_API_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 1
`;

const setups = (url) => ({
  claude: {
    model: MODEL,
    env: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: 'dummy', CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' },
    // Its own interface would otherwise start with a tour, which needs the network.
    files: {
      '.claude.json': JSON.stringify({ hasCompletedOnboarding: true, customApiKeyResponses: { approved: ['dummy'] } }),
    },
  },
  codex: { model: 'mock', env: { MOCK_API_KEY: 'dummy' }, files: { '.codex/config.toml': codexSettings(url) } },
  opencode: {
    model: `anthropic/${MODEL}`,
    env: {
      OPENCODE_CONFIG_CONTENT: JSON.stringify({
        provider: { anthropic: { options: { baseURL: `${url}/v1`, apiKey: 'dummy' } } },
      }),
      OPENCODE_DISABLE_MODELS_FETCH: '1',
      OPENCODE_DISABLE_AUTOUPDATE: '1',
      OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
      // It would otherwise fetch its plugin package at every first start.
      npm_config_offline: 'true',
    },
  },
  pi: {
    model: `anthropic/${MODEL}`,
    env: { ANTHROPIC_API_KEY: 'dummy', PI_OFFLINE: '1' },
    files: {
      '.pi/agent/models.json': JSON.stringify({ providers: { anthropic: { baseUrl: url } } }),
      '.pi/agent/settings.json': JSON.stringify({ retry: { maxRetries: 1, baseDelayMs: 1 } }),
    },
  },
});

/** Puts a real CLI on the project's PATH, pointed at the mock model on `url`. Returns its settings for a spec. */
export function useRealAgent(project, name, url) {
  const { model, env, files = {} } = setups(url)[name.split('-')[0]];
  for (const [file, content] of Object.entries(files)) {
    mkdirSync(dirname(join(project.home, file)), { recursive: true });
    writeFileSync(join(project.home, file), content);
  }
  const PATH = [join(TOOLS, '.bin'), join(TOOLS, '.tools/bin'), project.env.PATH].join(delimiter);
  Object.assign(project.env, env, { PATH });
  return ACP_PROGRAMS.includes(name) ? { name: 'acp', program: name } : { name, model };
}

/** The same, with a model that runs `commands`. `results` fills with what came of each. */
export async function agentRunning(project, name, commands) {
  const results = [];
  const model = await startMockModel(runningCommands(commands, results));
  onTestFinished(model.close);
  return { agent: useRealAgent(project, name, model.url), results, requests: model.requests };
}
