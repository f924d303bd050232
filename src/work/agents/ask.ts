import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { agentLabel } from '../../spec/agent.ts';
import { cannotWrite } from '../../sys/files/append-file.ts';
import { Tail } from '../../sys/processes/tail.ts';
import type { CommandWords } from '../../sys/processes/terminal.ts';
import { toJson } from '../../sys/text/json.ts';
import { splitLines } from '../../sys/text/lines.ts';
import type { Agent, AgentCall, AgentEvent, Channel, Dialogue } from './agent.ts';
import { type Allowance, OUT_OF_BUDGET } from './budget.ts';
import type { AgentReply, AgentRequest } from './conversation.ts';
import { objectIn } from './fields.ts';
import { repeatedErrorsOf } from './repeated-errors.ts';
import { replyValidator, schemaInstruction } from './reply-schema.ts';
import { Transcript } from './transcript.ts';

const VERIFY_COMMAND = 'create-loop verify';
/** A longer event holds a tool's output or an image, which nothing here reads. */
const MAX_EVENT_LENGTH = 16 * 1024 * 1024;

function save(folder: string, name: string, text: string): string {
  const path = join(folder, name);
  try {
    writeFileSync(path, text);
    return path;
  } catch (error) {
    throw cannotWrite(path, error);
  }
}

function callFor(agent: Agent, request: AgentRequest, budgetUsd: number | undefined, scratch: string): AgentCall {
  const { cwd, access, after, folder, commands, replySchema } = request;
  const { model, permission_mode: mode, max_turns: maxTurns, args = [], root } = request.settings;
  const json = replySchema && agent.supports.schema?.(replySchema) ? toJson(replySchema) : undefined;
  const schema = json === undefined ? undefined : { json, file: save(scratch, 'schema.json', json) };
  const allow = access === 'write' ? [VERIFY_COMMAND, ...(request.allow ?? [])] : [];
  const isInCheckout = request.confinement !== undefined;
  const place = { cwd, folder, isInCheckout, project: root === cwd ? undefined : root };
  return { ...place, access, after, commands, allow, model, mode, maxTurns, budgetUsd, args, schema };
}

async function openChannel(agent: Agent, call: AgentCall, dialogue: Dialogue): Promise<Channel> {
  if ('connect' in agent) return agent.connect(call, dialogue);
  const read = agent.reader(call);
  return { receive: (message) => read(message).forEach(dialogue.emit), kill: dialogue.stop };
}

/** Runs the CLI to its end. Returns its exit code, unless it was terminated, and the end of what was not an event. */
async function runCli(agent: Agent, request: AgentRequest, transcript: Transcript, scratch: string) {
  const { runner, cwd, confinement, context, settings, replySchema } = request;
  const call = callFor(agent, request, transcript.budgetUsd, scratch);
  const prompt = replySchema && !call.schema ? request.prompt + schemaInstruction(replySchema) : request.prompt;
  const { args, env } = agent.invoke(call);
  const stray = new Tail(2000);
  const early = new AbortController();
  let fault: unknown;

  // This runs inside a stream's handler, where an error such as a full disk would otherwise go uncaught.
  const emit = (event: AgentEvent): void => {
    try {
      const isData = request.isReplyData && (event.type === 'text' || event.type === 'done');
      transcript.add(isData ? event : runner.secrets.mask(event));
    } catch (error) {
      fault ??= error;
    }
    if (fault || transcript.shouldEnd) early.abort();
  };
  const onStray = (chunk: Buffer): void => {
    stray.write(chunk);
    request.log(chunk);
  };
  const stop = AbortSignal.any([request.signal, early.signal]);
  const channel = await openChannel(agent, call, { prompt, emit, stop });
  const lines = splitLines(MAX_EVENT_LENGTH, (line) => {
    const event = objectIn(line);
    if (event) channel.receive(event);
    else onStray(Buffer.from(runner.secrets.mask(`${line}\n`)));
  });

  let exitCode: number | undefined;
  try {
    request.signal.throwIfAborted();
    const command: CommandWords = [settings.program ?? agent.program ?? agent.name, ...args];
    ({ exitCode } = await runner.run(command, {
      // A prompt goes in a file, since an argument's size is limited.
      ...(channel.stdin ? { stdinStream: channel.stdin } : { stdinFile: save(scratch, 'prompt.md', prompt) }),
      printsData: true,
      onStdout: lines.write,
      onStderr: onStray,
      role: 'worker',
      agent: agent.name,
      env,
      cwd,
      confinement,
      context,
      signal: channel.kill,
    }));
    lines.end();
  } catch (error) {
    if (!channel.kill.aborted) throw error;
  } finally {
    await channel.close?.();
  }
  if (fault) throw fault;
  return { exitCode, stray: stray.text() };
}

async function converse(
  agent: Agent,
  request: AgentRequest,
  scratch: string,
  allowance?: Allowance,
): Promise<AgentReply> {
  if (allowance?.usd === 0) return { result: OUT_OF_BUDGET, text: '' };
  const { context, signal, settings } = request;
  const transcript = new Transcript({ ...agent, name: agentLabel(settings) }, request, allowance);
  signal.addEventListener('abort', transcript.cutOff);
  const { stray, exitCode } = await runCli(agent, request, transcript, scratch).finally(() => {
    signal.removeEventListener('abort', transcript.cutOff);
    transcript.settle();
  });
  // Time that ran out while the CLI was waiting for its provider is an outage, and not the target's timeout.
  if (transcript.outageAtCutOff) return { result: transcript.outageAtCutOff, text: '' };
  signal.throwIfAborted();
  const reply = transcript.reply(stray, exitCode);
  const errors = repeatedErrorsOf(request);
  if (!transcript.hasUnrecognisedError) errors.clear();
  else if (context.targetId !== undefined) return { ...reply, result: errors.judge(context.targetId, reply.result) };
  return reply;
}

/** Gives one prompt to an agent's CLI and waits for its reply. Aborting `request.signal` ends the CLI. */
export async function askAgent(agent: Agent, request: AgentRequest): Promise<AgentReply> {
  const validate = request.replySchema && (await replyValidator(request.replySchema));
  const scratch = request.runner.temp.newFolder('prompt-');
  try {
    const reply = await request.withAllowance(request.settings.budget_usd, request.signal, (allowance) =>
      converse(agent, request, scratch, allowance),
    );
    return validate && reply.result.outcome === 'finished' ? validate(reply) : { ...reply, data: undefined };
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
