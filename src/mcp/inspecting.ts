import * as z from 'zod';
import { auditLoop } from '../author/audit/audit.ts';
import { inspectLoop } from '../engine/check/inspect.ts';
import type { InspectEvent } from '../engine/check/report.ts';
import { diffLoop } from '../engine/landed/diff.ts';
import { checkInRepositories } from '../engine/repositories/check.ts';
import { buildReport, fullStatusOf } from '../report/model/build.ts';
import { checkReportSchema } from '../report/schemas/reports.ts';
import { listSlugs } from '../spec/locate.ts';
import { loadLoop } from '../spec/loop.ts';
import { text, wholeNumber } from '../spec/primitives.ts';
import { spansRepositories } from '../spec/repositories.ts';
import { findStore } from '../state/find-store.ts';
import { Tail } from '../sys/processes/tail.ts';
import { toJson } from '../sys/text/json.ts';
import { printable } from '../sys/text/phrases.ts';
import { placeInput, type Tool, tool } from './tool.ts';

const OUTPUT_BYTES = 6000;
const CHANGES_A_PAGE = 5;

const offsetInput = (items: string) => wholeNumber(0).default(0).describe(`How many ${items} to skip.`);
const runInput = text.optional().describe("A kept run's id. The default is the last.");

const check = tool({
  name: 'check',
  description:
    "List what a loop has left to do and what keeps failing. It runs the spec's discovery, and for a named target its evidence and probe. It starts no worker.",
  effect: 'acts',
  input: {
    ...placeInput,
    target: text.optional().describe('An id to inspect.'),
    status: checkReportSchema.shape.targets.element.shape.status.optional().describe('List only such targets.'),
    offset: offsetInput('targets'),
    local_check: z.boolean().default(false).describe('Also run the tests, which may take minutes.'),
  },
  async call({ loop, repo, target, status, offset, local_check }, { signal, doing }) {
    const output = new Tail(OUTPUT_BYTES);
    const warnings: string[] = [];
    const onEvent = (event: InspectEvent): void => {
      if (event.type === 'warning') warnings.push(event.message);
      if (event.type === 'command') output.write(Buffer.from(`${event.label}\n`));
      if (event.type === 'command') doing(event.label);
      if (event.type === 'output') output.write(event.chunk);
    };
    doing('Listing the targets');
    const targets = target === undefined ? [] : [target];
    const whole = loadLoop(loop);
    const inspect = spansRepositories(whole, { repo }) ? checkInRepositories : inspectLoop;
    const options = { repo, targets, skipLocalCheck: !local_check, signal, onEvent };
    const report = await inspect(whole, options);
    const counts = { open: 0, stuck: 0, blocked: 0, held: 0 };
    for (const each of [...report.targets, ...report.unlisted]) counts[each.status]++;
    return {
      ...report,
      counts,
      repositories: report.repositories?.map(({ name, failure, report: own }) => ({
        name,
        failure,
        targets: own?.targets.length,
      })),
      targets: report.targets.filter((each) => !status || each.status === status).slice(offset),
      // As text, a record of any shape can be cut short, and a long integer keeps its digits.
      inspected: report.inspected.map((each) => ({ ...each, record: toJson(each.record) })),
      output: printable(output.text()),
      warnings,
    };
  },
});

const audit = tool({
  name: 'audit',
  description:
    "Play known shortcuts, such as deleting the file, through a loop's real gates in throwaway checkouts. For each that would land, fix is what to add to the spec.",
  effect: 'acts',
  input: placeInput,
  async call({ loop, repo }, { signal, doing }) {
    const warnings: string[] = [];
    const trials = await auditLoop(loadLoop(loop, { repo }), {
      signal,
      onWarning: (each) => warnings.push(each),
      onTrial: ({ name }) => doing(`Tried ${name}`),
    });
    return { ...trials, warnings };
  },
});

const report = tool({
  name: 'report',
  description: 'Say what needs a person, what a run fixed, and what it cost. run.counts has the totals.',
  effect: 'reads',
  input: {
    ...placeInput,
    run: runInput,
    target: text.optional().describe('Give only this target, with its attempts and their logs.'),
    offset: offsetInput('items of targets, needs_person and fixed'),
  },
  async call({ loop, repo, run, target, offset }) {
    const store = await findStore(loop, { repo });
    const whole = await buildReport(store, { run, loopArgument: loop ?? listSlugs()[0] });
    const page = <Item>(items: Item[], idOf: (item: Item) => string | null): Item[] =>
      items.filter((item) => target === undefined || idOf(item) === target).slice(offset);
    return {
      ...whole,
      targets: page(whole.targets, ({ id }) => id),
      needs_person: page(whole.needs_person, (need) => need.target),
      fixed: page(whole.fixed, ({ id }) => id),
    };
  },
});

const diff = tool({
  name: 'diff',
  description: `Show what landed in a run, ${CHANGES_A_PAGE} commits at a time, or one target's changes, landed or not.`,
  effect: 'reads',
  input: {
    ...placeInput,
    run: runInput,
    target: text.optional().describe("A target's id."),
    offset: offsetInput('changes'),
  },
  async call({ loop, repo, run, target, offset }) {
    const end = offset + CHANGES_A_PAGE;
    const changes =
      target === undefined
        ? await diffLoop(loadLoop(loop, { repo }), { run, range: [offset, end + 1] })
        : (await diffLoop(loadLoop(loop, { repo }), { run, id: target })).slice(offset);
    return { changes: changes.slice(0, CHANGES_A_PAGE), has_more: changes.length > CHANGES_A_PAGE };
  },
});

export const inspectingTools: Tool[] = [
  tool({
    name: 'loops',
    description: "List the slugs of this project's loops.",
    effect: 'reads',
    input: {},
    call: () => ({ loops: listSlugs() }),
  }),
  check,
  audit,
  tool({
    name: 'status',
    description: 'Say whether a run is going and what it is working on, or how the last one ended.',
    effect: 'reads',
    input: placeInput,
    call: async ({ loop, repo }) => fullStatusOf(await findStore(loop, { repo })),
  }),
  report,
  diff,
];
