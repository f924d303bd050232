import { join } from 'node:path';
import { build } from 'rolldown';

export const VERDICT_SCHEMA = {
  type: 'object',
  properties: { verdict: { type: 'string' } },
  required: ['verdict'],
  additionalProperties: false,
};

export const total = (spent, field) => spent.reduce((sum, usage) => sum + (usage[field] ?? 0), 0);
export const outcomes = (rows) => rows.map(({ outcome }) => outcome);

/** `create-loop run`, with what it journalled of its attempts. */
export async function runIn(project, args = []) {
  const result = await project.cli(['run', ...args]);
  const journal = await project.sh('find . -name "*.jsonl" ! -name ledger.jsonl -exec cat {} +');
  const events = journal.split('\n').flatMap((line) => (line ? JSON.parse(line) : []));
  const of = (type) => events.filter((event) => event.type === type);
  return { ...result, attempts: of('attempt_finished'), spent: of('spent') };
}

/** The replies of askAgent itself, called in the project's folder and environment. */
export async function askIn(project, settings, requests) {
  const outfile = join(project.home, 'asking.mjs');
  await build({
    input: join(import.meta.dirname, 'asking.js'),
    platform: 'node',
    output: { file: outfile, codeSplitting: false },
  });
  const input = JSON.stringify(requests.map((request) => ({ settings, ...request })));
  return JSON.parse((await project.exec(process.execPath, [outfile], { input, reject: true })).stdout);
}
