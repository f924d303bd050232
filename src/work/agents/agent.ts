import type { Readable } from 'node:stream';
import type { Usage } from '../../state/attempt-result.ts';
import type { Variables } from '../../sys/processes/environment.ts';
import type { JsonObject } from '../../sys/text/json.ts';

/** A coding agent's CLI, which prints one JSON object a line. */
export type Agent = AgentProgram &
  (
    | {
        /** For one that takes a prompt on stdin: makes a reader for the events of one call. */
        reader(call: AgentCall): (event: JsonObject) => AgentEvent[];
      }
    | {
        /** For one that is talked to while it runs. */
        connect(call: AgentCall, dialogue: Dialogue): Promise<Channel>;
      }
  );

export interface AgentProgram {
  name: string;
  /** What to look for on PATH, if that is not `name`. */
  program?: string;
  /** Advice for errors: the install command, the login command, and the variable that holds an API key in CI. */
  help: { install: string; login: string; key?: string };
  supports: {
    max_turns: LimitSupport;
    budget_usd: LimitSupport;
    /** Whether the CLI can enforce this schema on a reply. If not, the prompt asks for it. */
    schema?(schema: JsonObject): boolean;
  };
  /**
   * Whether the CLI prints nothing while it retries after a quota or an outage. It must then emit `conversation` when
   * the model answers.
   */
  retriesSilently?: boolean;
  invoke(call: AgentCall): { args: string[]; env?: Variables };
}

export interface Dialogue {
  prompt: string;
  emit(event: AgentEvent): void;
  /** Aborts when the agent should stop. */
  stop: AbortSignal;
}

/** The streams of one call. */
export interface Channel {
  stdin?: Readable;
  /** Takes each object that the CLI prints. */
  receive(message: JsonObject): void;
  /** Aborts when the CLI is to be terminated. */
  kill: AbortSignal;
  /** Called once the CLI has exited. Nothing is emitted after it settles. */
  close?(): Promise<void>;
}

export type Limit = 'max_turns' | 'budget_usd';

/**
 * `counted`: the CLI has no flag, so it is ended at the first `turn` event that reaches the limit. `none`: it reports
 * no turns, or no cost. A budget is then counted from its tokens, and needs a `price`.
 */
export type LimitSupport = 'flag' | 'counted' | 'none';

/** The parts of a request that go on the command line. */
export interface AgentCall {
  cwd: string;
  access: 'read' | 'write';
  /** A folder outside `cwd` that the agent may use too, such as the one that holds LOOP_RESULT_FILE. */
  folder?: string;
  /** Commands that a writing agent may run exactly as they are, where its CLI would otherwise ask first. */
  commands?: string[];
  /** An earlier conversation to continue. Without it, a new one starts. */
  after?: { conversation: string; fork: boolean };
  /** The commands that the agent may run, with any further arguments. Empty for one that only reads. */
  allow: string[];
  /** Whether `cwd` is in a private clone, and not in the user's own folder. */
  isInCheckout: boolean;
  /** The user's own folder, if `cwd` is a copy of it. */
  project?: string;
  model?: string;
  mode?: string;
  maxTurns?: number;
  budgetUsd?: number;
  /** The user's own arguments. */
  args: string[];
  schema?: { json: string; file: string };
}

/** An error that the CLI reported. The kind `request` is any other, such as a conversation that is too long. */
export interface AgentError {
  kind: 'login' | 'billing' | 'setup' | 'quota' | 'outage' | 'request';
  message: string;
  /** When a quota is reset, in milliseconds since 1970. */
  retryAt?: number;
}

export type AgentEvent =
  | { type: 'conversation'; id: string }
  | { type: 'text'; text: string }
  | { type: 'tool'; name: string; input: unknown }
  /** Text that only goes to the log. */
  | { type: 'note'; text: string }
  /** The usage since the previous `usage` event. */
  | { type: 'usage'; usage: Usage }
  /** The model's tool calls have run, and it is about to be asked again. */
  | { type: 'turn'; contextTokens?: number }
  /** An agent that was only to read has changed a file. */
  | { type: 'wrote'; action: string }
  /** `allow` is a sentence that says how to permit `action`. */
  | { type: 'refused'; action: string; allow: string }
  | { type: 'limit'; limit: Limit }
  /** An error. It decides the outcome unless the model answers afterwards. */
  | { type: 'trouble'; trouble: AgentError }
  /** The model has finished. `data` is its structured reply, where the CLI parses that itself. */
  | { type: 'done'; data?: unknown };

/** For a CLI whose shell tool has a time limit: a day, so that only the attempt's `timeout` ends a long test run. */
export function withoutShellTimeout(...variables: string[]): Variables {
  return Object.fromEntries(variables.map((name) => [name, process.env[name] ?? String(24 * 3_600_000)]));
}

/** `[flag, value]`, or nothing if there is no value. */
export function option(flag: string, value: string | number | undefined): string[] {
  return value === undefined ? [] : [flag, String(value)];
}
