import type { AgentSettings } from '../../spec/agent.ts';
import type { CommandContext } from '../../spec/commands/context.ts';
import type { AttemptResult } from '../../state/attempt-result.ts';
import type { JsonObject } from '../../sys/text/json.ts';
import type { Attempt } from '../attempt.ts';
import type { AgentCall } from './agent.ts';

/** One prompt for an agent. */
export interface AgentRequest
  extends Pick<AgentCall, 'access' | 'folder' | 'commands' | 'after'>,
    Pick<Attempt, 'runner' | 'cwd' | 'confinement' | 'signal' | 'log' | 'spend' | 'withAllowance'> {
  /** As `locateProgram` gives them. */
  settings: AgentSettings & { root?: string };
  prompt: string;
  context: CommandContext;
  /** The same, with any further arguments. */
  allow?: string[];
  /** A JSON Schema that the reply must match. */
  replySchema?: JsonObject;
  /** The reply goes on to other steps, and so is not masked. Then `log` must mask. */
  isReplyData?: boolean;
}

export interface AgentReply {
  /** `finished` unless the CLI itself reported an error. */
  result: AttemptResult;
  /** The agent's last message. */
  text: string;
  /** With `replySchema`: the reply, parsed and valid. */
  data?: unknown;
  conversation?: string;
}
