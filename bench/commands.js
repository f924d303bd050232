import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import * as library from '../dist/index.js';
import { ANSWERS } from '../test/support/project.js';
import { CLI, ENV, inScratch, medians, printRatio, time } from './measure.js';
import { sh, write } from './repository.js';

const STUCK = 'order-7';

/** One batch deals with nine orders in ten, and leaves the rest stuck. */
function createLoop(cwd, size) {
  const spec = {
    ...ANSWERS,
    target_discovery_command: 'cat orders',
    fail_condition_rule: { threshold: 1 },
    runtime: { workers: [{ worker: `grep '7$' orders >left; mv left orders`, batch: 'all' }] },
  };
  write(cwd, { 'answers.json': JSON.stringify(spec) });
  sh(`seq -f order-%.0f ${size} >orders`, cwd);
  time([process.execPath, CLI, '--answers', 'answers.json'], { cwd });
}

/** In this order, since some change the loop's state. */
const COMMANDS = [
  'check',
  'run',
  'status',
  'report',
  'report --html report.html',
  'report --markdown',
  'report --json',
  'logs',
  `logs ${STUCK}`,
  `check --target ${STUCK}`,
  'run --once',
  `reset ${STUCK}`,
  'approve --all',
  'render --check',
];

const libraryCalls = (cwd) => {
  const [loop, store] = [() => library.loadLoop('todo', { cwd }), () => library.findStore('todo', { cwd })];
  return {
    inspectLoop: () => library.inspectLoop(loop()),
    statusOf: async () => library.statusOf(await store()),
    buildReport: async () => library.buildReport(await store()),
  };
};

async function timeAll(cwd, record) {
  for (const command of COMMANDS) {
    const exitCode = command.startsWith('run') ? 3 : 0;
    record(command, time([process.execPath, CLI, ...command.split(' ')], { cwd, exitCode }));
  }
  const timed = async (name, call) => {
    const startedAt = performance.now();
    await call();
    record(name, performance.now() - startedAt);
  };
  for (const [name, call] of Object.entries(libraryCalls(cwd))) await timed(`library: ${name}`, call);

  const client = new Client({ name: 'bench', version: '1' });
  const server = { command: process.execPath, args: [CLI, 'mcp'], cwd, env: ENV };
  await timed('MCP: starting', () => client.connect(new StdioClientTransport(server)));
  try {
    for (const name of ['check', 'status', 'report'])
      await timed(`MCP: ${name}`, async () => {
        const { isError, content } = await client.callTool({ name, arguments: {} });
        if (isError) throw new Error(content[0].text);
      });
  } finally {
    await client.close();
  }
}

export default async function benchmarkCommands() {
  const peers = [
    [10, 'node -e 0', [process.execPath, '-e', '0']],
    [100_000, 'jq -c .', ['bash', '-c', 'jq -c . .loop/todo/ledger.jsonl .loop/todo/runs/*/journal.jsonl']],
  ];
  for (const [size, peer, peerCommand] of peers) {
    await inScratch(async (folder) => {
      const cwd = join(folder, 'shop');
      createLoop(cwd, size);
      const times = [];
      await timeAll(cwd, (name, value) => times.push({ name: `${size.toLocaleString('en')} targets, ${name}`, value }));
      const { peerValue } = medians({ peerValue: peerCommand }, { cwd, runs: 3 });
      for (const each of times) printRatio({ ...each, peer, peerValue });
    });
  }
}
