// Calls askAgent in a process of its own: `node asking.js` with requests on stdin. It is bundled before use.
import { json } from 'node:stream/consumers';
import { CommandRunner } from '../../src/spec/commands/runner.ts';
import { askAgent } from '../../src/work/agents/ask.ts';
import { withoutBudget } from '../../src/work/agents/budget.ts';
import { builtInAgents } from '../../src/work/agents/built-in.ts';

const runner = new CommandRunner();
const replies = [];
for (const { fork, ...request } of await json(process.stdin)) {
  const spent = [];
  const reply = await askAgent(builtInAgents.get(request.settings.name), {
    cwd: process.cwd(),
    access: 'read',
    runner,
    context: {},
    signal: new AbortController().signal,
    log: (output) => process.stderr.write(output),
    spend: (usage) => spent.push(usage),
    withAllowance: withoutBudget,
    // Later requests go on from the first.
    after: replies[0] && { conversation: replies[0].conversation, fork },
    ...request,
  });
  replies.push({ ...reply, spent });
}
await runner.close();
console.log(JSON.stringify(replies));
