import {
  type AgentCapabilities,
  type ClientContext,
  type NewSessionResponse,
  PROTOCOL_VERSION,
  type SessionConfigOption,
} from '@agentclientprotocol/sdk';
import type { AgentCall } from '../agent.ts';

/** The modes in which known agents ask before they act, best first. Some start in one that never asks. */
const ASKING_MODES = {
  write: ['default', 'workspace-write', 'approve'],
  read: ['read-only', 'default', 'approve', 'ask', 'plan'],
};

async function openSession(
  agent: ClientContext,
  { sessionCapabilities: can = {}, loadSession }: AgentCapabilities,
  { cwd, folder, after }: AgentCall,
): Promise<NewSessionResponse> {
  const place = {
    cwd,
    mcpServers: [],
    ...(folder && can.additionalDirectories && { additionalDirectories: [folder] }),
  };
  if (!after) return agent.request('session/new', place);
  const earlier = { ...place, sessionId: after.conversation };
  if (after.fork) return agent.request<NewSessionResponse>('session/fork', earlier);
  if (!can.resume && !loadSession) throw new Error('It cannot continue a conversation.');
  return { ...earlier, ...(await agent.request(can.resume ? 'session/resume' : 'session/load', earlier)) };
}

function valuesOf(option: SessionConfigOption | undefined): string[] {
  if (option?.type !== 'select') return [];
  return option.options.flatMap((each) => ('options' in each ? each.options : [each])).map(({ value }) => value);
}

/** An agent offers its models and modes as options, or in the older way as lists of their own. */
async function configure(agent: ClientContext, session: NewSessionResponse, call: AgentCall): Promise<void> {
  const { sessionId, configOptions, modes } = session;
  const optionFor = (category: string) => configOptions?.find((option) => option.category === category);
  const set = ({ id }: SessionConfigOption, value: string) =>
    agent.request('session/set_config_option', { sessionId, configId: id, value });

  if (call.model) {
    const option = optionFor('model');
    if (option) await set(option, call.model);
    else if ('models' in session) await agent.request('session/set_model', { sessionId, modelId: call.model });
    else throw new Error('It offers no choice of model. Remove model, and name it in args.');
  }
  const option = optionFor('mode');
  const offered = option ? valuesOf(option) : (modes?.availableModes.map(({ id }) => id) ?? []);
  const chosen = call.access === 'write' ? call.mode : undefined;
  if (chosen && !offered.includes(chosen))
    throw new Error(`It has no mode "${chosen}". Its modes are: ${offered.join(', ') || 'none'}.`);
  const mode = chosen ?? ASKING_MODES[call.access].find((id) => offered.includes(id));
  if (mode) await (option ? set(option, mode) : agent.request('session/set_mode', { sessionId, modeId: mode }));
}

/** Greets an agent, and returns the id of a session that is ready for the prompt. */
export async function startSession(agent: ClientContext, call: AgentCall): Promise<string> {
  const { protocolVersion, agentCapabilities = {} } = await agent.request('initialize', {
    protocolVersion: PROTOCOL_VERSION,
    // Without notices, an agent puts its warnings in the model's reply.
    clientCapabilities: { session: { notices: {} } },
  });
  if (protocolVersion !== PROTOCOL_VERSION)
    throw new Error(`It speaks version ${protocolVersion} of the protocol, and not ${PROTOCOL_VERSION}.`);
  const session = await openSession(agent, agentCapabilities, call);
  await configure(agent, session, call);
  return session.sessionId;
}
