import type { AgentSettings } from '../../spec/agent.ts';
import type { CommandContext } from '../../spec/commands/context.ts';
import type { AttemptResult } from '../../state/attempt-result.ts';
import type { JsonObject } from '../../sys/text/json.ts';
import type { Attempt } from '../attempt.ts';

/** One prompt for an agent. */
export interface AgentRequest
  extends Pick<Attempt, 'runner' | 'cwd' | 'confinement' | 'signal' | 'log' | 'spend' | 'withAllowance'> {
  /** As `locateProgram` gives them. */
  settings: AgentSettings & { root?: string };
  prompt: string;
  access: 'read' | 'write';
  context: CommandContext;
  /** A folder outside `cwd` that the agent may use too, such as the one that holds LOOP_RESULT_FILE. */
  folder?: string;
  /** Commands that a writing agent may run exactly as they are, where its CLI would otherwise ask first. */
  commands?: string[];
  /** The same, with any further arguments. */
  allow?: string[];
  /** A JSON Schema that the reply must match. */
  replySchema?: JsonObject;
  /** The reply goes on to other steps, and so is not masked. Then `log` must mask. */
  isReplyData?: boolean;
  /** An earlier conversation to continue. Without it, a new one starts. */
  after?: { conversation: string; fork: boolean };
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
