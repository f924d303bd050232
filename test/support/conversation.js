import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { BUILT_IN_AGENTS } from '../../src/spec/agent.ts';
import { createProject } from './project.js';
import { openTerminal } from './terminal.js';

let programs;

/** A folder with every program on PATH but the coding agents and our own dev tools, which would change the questions. */
function linkPrograms() {
  const links = createProject().dir;
  const seen = new Set(BUILT_IN_AGENTS);
  const folders = process.env.PATH.split(delimiter).filter((folder) => !folder.endsWith('node_modules/.bin'));
  for (const folder of folders.filter(existsSync)) {
    for (const name of readdirSync(folder).filter((each) => !seen.has(each))) {
      seen.add(name);
      symlinkSync(join(folder, name), join(links, name));
    }
  }
  return links;
}

/** An environment in which only `agents` are installed, as empty stand-ins. */
export function withOnlyAgents(agents) {
  programs ??= linkPrograms();
  const standIns = createProject(Object.fromEntries(agents.map((name) => [name, '#!/bin/sh\n']))).dir;
  return { PATH: standIns + delimiter + programs };
}

export function open(project, args = [], { agents = [], ...options } = {}) {
  return openTerminal(project, args, { ...options, env: withOnlyAgents(agents) });
}

/** Waits until `question` is the open prompt: the last line that starts with `?`. */
export const reach = (terminal, question) => terminal.waitFor(new RegExp(`^\\? [^\\n]*${question}(?![^]*^[?✔] )`, 'm'));

/** Each step is a question and its reply: text to type, or a list of keys to press. */
export async function converse(terminal, ...steps) {
  for (const [question, reply] of steps) {
    await reach(terminal, question);
    await (Array.isArray(reply) ? terminal.press(...reply) : terminal.type(reply));
  }
}

export const down = (times) => [...Array(times).fill('Down'), 'Enter'];
