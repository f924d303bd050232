// An agent that speaks the Agent Client Protocol: `node scripted-acp.js STEPS`. For each prompt it takes the steps, a
// JSON list of {run}, {ask}, {update}, {say}, {error}, {stop}, {exit} or {hang}. It notes what it hears in ~/acp.
import { execSync } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const sessionId = 'scripted';
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
const update = (update) => send({ method: 'session/update', params: { sessionId, update } });
const note = (line) => appendFileSync(`${process.env.HOME}/acp`, `${line}\n`);
const options = ['allow_always', 'allow_once', 'reject_once'].map((kind) => ({ kind, optionId: kind, name: kind }));
const modes = { currentModeId: 'yolo', availableModes: ['yolo', 'default'].map((id) => ({ id, name: id })) };
let onAnswer;
let onCancel;

async function prompt() {
  for (const [id, step] of JSON.parse(process.argv[2]).entries()) {
    if (step.run) execSync(step.run);
    if (step.update) update(step.update);
    if (step.say) update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: step.say } });
    if (step.exit) process.exit(step.exit);
    if (step.error) return { error: step.error };
    if (step.stop) return { result: { stopReason: step.stop } };
    if (step.hang) await new Promise((resolve) => (onCancel = resolve));
    if (!step.ask) continue;
    const toolCall = { toolCallId: `${id}`, ...step.ask };
    send({ id, method: 'session/request_permission', params: { sessionId, toolCall, options } });
    note((await new Promise((resolve) => (onAnswer = resolve))).outcome.optionId);
  }
  return { result: { stopReason: 'end_turn' } };
}

console.log('A banner that is not JSON');
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params, result } = JSON.parse(line);
  if (method === 'initialize') send({ id, result: { protocolVersion: 1 } });
  else if (method === 'session/new') send({ id, result: { sessionId, modes } });
  else if (method === 'session/prompt') prompt().then((reply) => send({ id, ...reply }));
  else if (method === 'session/cancel') onCancel(note('cancelled'));
  else if (method === 'session/set_mode') send({ id, result: note(`mode ${params.modeId}`) ?? {} });
  else onAnswer(result);
}
