import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cannotWrite } from '../../sys/files/append-file.ts';
import { Tail } from '../../sys/processes/tail.ts';
import { isObject, type JsonObject, toJson } from '../../sys/text/json.ts';
import { shellQuote } from '../../sys/text/phrases.ts';
import type { Agent } from './agent.ts';
import type { AgentReply, AgentRequest } from './conversation.ts';
import { splitLines } from './lines.ts';
import { repeatedErrorsOf } from './repeated-errors.ts';
import { replyValidator, schemaInstruction } from './reply-schema.ts';
import { OUT_OF_BUDGET, Transcript } from './transcript.ts';

const VERIFY_COMMAND = 'create-loop verify';

function save(folder: string, name: string, text: string): string {
  const path = join(folder, name);
  try {
    writeFileSync(path, text);
    return path;
  } catch (error) {
    throw cannotWrite(path, error);
  }
}

/** The command for a request. The prompt is written to a file in `scratch`, since an argument's size is limited. */
function prepare(agent: Agent, request: AgentRequest, budgetUsd: number | undefined, scratch: string) {
  const { cwd, access, after, folder, commands, replySchema, prompt } = request;
  const { model, max_turns: maxTurns, args = [] } = request.settings;
  const json = replySchema && agent.supports.schema?.(replySchema) ? toJson(replySchema) : undefined;
  const schema = json === undefined ? undefined : { json, file: save(scratch, 'schema.json', json) };
  const allow = access === 'write' ? [VERIFY_COMMAND, ...(request.allow ?? [])] : [];
  const isInCheckout = request.confinement !== undefined;
  const call = { cwd, access, after, folder, commands, allow, isInCheckout, model, maxTurns, budgetUsd, args, schema };
  const invocation = agent.invoke(call);
  return {
    read: agent.reader(call),
    command: [request.settings.program ?? agent.program ?? agent.name, ...invocation.args].map(shellQuote).join(' '),
    env: invocation.env,
    stdinFile: save(scratch, 'prompt.md', replySchema && !schema ? prompt + schemaInstruction(replySchema) : prompt),
  };
}

function eventIn(line: string): JsonObject | undefined {
  try {
    const value: unknown = JSON.parse(line);
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

async function converse(agent: Agent, request: AgentRequest, scratch: string): Promise<AgentReply> {
  const { runner, cwd, confinement, context } = request;
  const transcript = new Transcript(agent, request);
  const { command, read, ...input } = prepare(agent, request, transcript.budgetUsd, scratch);
  const stray = new Tail(2000);
  const early = new AbortController();
  let fault: unknown;

  // These run inside a stream's handler, where an error such as a full disk would otherwise go uncaught.
  const guarded = (handle: (chunk: Buffer) => void) => (chunk: Buffer) => {
    try {
      handle(chunk);
    } catch (error) {
      fault ??= error;
    }
    if (fault || transcript.shouldEnd) early.abort();
  };
  const onStray = (chunk: Buffer): void => {
    stray.write(chunk);
    request.log(chunk);
  };
  const lines = splitLines((line) => {
    const event = eventIn(line);
    if (!event) return onStray(Buffer.from(`${line}\n`));
    for (const each of read(event)) transcript.add(each);
  });

  let exitCode: number | undefined;
  try {
    const signal = AbortSignal.any([request.signal, early.signal]);
    const handlers = { onStdout: guarded(lines.write), onStderr: guarded(onStray) };
    ({ exitCode } = await runner.run(command, {
      ...input,
      ...handlers,
      role: 'worker',
      cwd,
      confinement,
      context,
      signal,
    }));
    lines.end();
  } catch (error) {
    // Time that ran out while the CLI was waiting for its provider is an outage, and not the target's timeout.
    const outage = request.signal.aborted && transcript.currentOutage();
    if (outage) return { result: outage, text: '' };
    if (!early.signal.aborted) throw error;
  }
  if (fault) throw fault;
  const reply = transcript.reply(stray.text(), exitCode);
  const errors = repeatedErrorsOf(request);
  if (!transcript.hasUnrecognisedError) errors.clear();
  else if (context.targetId !== undefined) return { ...reply, result: errors.judge(context.targetId, reply.result) };
  return reply;
}

/** Gives one prompt to an agent's CLI and waits for its reply. Aborting `request.signal` ends the CLI. */
export async function askAgent(agent: Agent, request: AgentRequest): Promise<AgentReply> {
  if (request.budgetLeftUsd() === 0) return { result: OUT_OF_BUDGET, text: '' };
  const validate = request.replySchema && (await replyValidator(request.replySchema));
  const scratch = request.runner.temp.newFolder('prompt-');
  try {
    const reply = await converse(agent, request, scratch);
    return validate && reply.result.outcome === 'finished' ? validate(reply) : { ...reply, data: undefined };
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
