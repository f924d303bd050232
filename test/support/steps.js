import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { FIX, todoLoop } from './loops.js';

/** A step that adds a line to the file `out`. `words` may name shell variables. */
export const say = (words) => ({ run: `printf '%s\\n' "${words}" >>out` });

/** A step that prints `words` and fails. */
export const fail = (words) => ({ run: `echo "${words}"; exit 1` });

/** A step that notes why `step` failed, and passes. */
export const caught = (step) => ({ try: { do: [step, say('no failure')], catch: [say('$LOOP_PREVIOUS')] } });

/** A loop that gives its target `a` one attempt. It is resolved if all of `steps` pass. */
export function stepsLoop(steps, files = {}) {
  const project = todoLoop(['a'], { steps: [...steps, { run: FIX }], max_rounds: 1 });
  for (const [name, content] of Object.entries(files)) project.write(name, content);
  project.attempt = async (options) => {
    const result = await project.run([], options);
    if (!result.report) throw new Error(result.stderr);
    return { ...result, ...result.targets.a, out: project.lines('out') };
  };
  return project;
}

export const runSteps = (steps, files) => stepsLoop(steps, files).attempt();

/** All that a run keeps: its state folder and its trail. */
export function keptText(project) {
  return ['.loop', '.audit']
    .flatMap((folder) => readdirSync(project.path(folder), { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'utf8'))
    .join('\n');
}

/** A server on loopback for the length of one test. `answer` gives `{status, headers, body}` for a request. */
export async function serve(answer) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const request = {
      method: incoming.method,
      url: incoming.url,
      headers: incoming.headers,
      body: await text(incoming),
    };
    requests.push(request);
    const { status = 200, headers = {}, body = '', hangUp } = answer(request);
    if (hangUp) incoming.socket.destroy();
    else response.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body));
  });
  await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
  onTestFinished(() => server.close());
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}
