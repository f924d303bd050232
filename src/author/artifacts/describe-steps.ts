import { isObject, type JsonObject, toJson } from '../../sys/text/json.ts';
import { code, fence, inline, listItem } from '../../sys/text/markdown.ts';

// These work on steps as they are written, so that generating a doc need not load the code that runs them.

const shown = (value: unknown): string => code(typeof value === 'string' ? value : toJson(value));
const fieldsOf = (value: unknown, shorthand = ''): JsonObject => (isObject(value) ? value : { [shorthand]: value });
const when = (value: unknown, words: string): string => (value === undefined ? '' : words);

/** A short text goes in the sentence, and a longer one in a block under it. */
function quoted(text: unknown, language: string): [inSentence: string, block: string] {
  const content = String(text).trim();
  return content.includes('\n') ? ['this', fence(content, language)] : [code(content), ''];
}

function describeSource(source: unknown): string {
  if (Array.isArray(source))
    return `each of ${source.length <= 10 ? source.map(shown).join(', ') : `${source.length} listed items`}`;
  const { expr, range, run, file, http, select } = fieldsOf(source);
  const at = when(select, ` at ${shown(select)}`);
  if (Array.isArray(range))
    return `each number from ${range[0]} to just short of ${range[1]}${when(range[2], `, in steps of ${range[2]}`)}`;
  if (http !== undefined) return `each item${at} in the reply from ${shown(fieldsOf(http, 'url').url)}`;
  if (run !== undefined) return `each item${at} that ${shown(run)} prints`;
  return `each item${at} in ${shown(file ?? expr)}`;
}

function describeLoop(lead: string, loop: JsonObject): Description {
  const sentences = [
    `${lead}${Number(loop.parallel) > 1 ? `, ${loop.parallel} at once` : ''}${when(loop.delay, `, ${loop.delay} apart`)}, do the steps below.`,
    when(loop.skip_if, `Skip one when ${shown(loop.skip_if)}.`),
    when(loop.break_if, `Stop after one when ${shown(loop.break_if)}.`),
    loop.on_error === 'continue' ? 'Carry on after a failure.' : '',
  ];
  return [sentences.filter(Boolean).join(' '), stepList(loop.do)];
}

const labelled = (label: string, steps: unknown): string => (steps ? `${label}\n\n${stepList(steps)}` : '');

/** A sentence, then any blocks that go under it. */
type Description = [string, ...string[]];

const KINDS: Record<string, (value: JsonObject, raw: unknown) => Description> = {
  run(_, command) {
    const [what, block] = quoted(command, 'sh');
    return [`Run ${what}.`, block];
  },
  check(_, raw) {
    const { run, paths, assert } = fieldsOf(raw, 'run');
    const [what, block] = quoted(run, 'sh');
    return [
      `Check that ${what} passes${when(assert, `, and that ${shown(assert)}`)}${when(paths, `, if a file that matches ${shown(paths)} has changed`)}.`,
      block,
    ];
  },
  agent(_, raw) {
    const { name, file, prompt, schema, fork, continue: earlier } = fieldsOf(raw, 'file');
    const [what, block] = prompt === undefined ? [`the prompt in ${shown(file)}`, ''] : quoted(prompt, 'text');
    const conversation =
      when(earlier, `, continuing the conversation of ${shown(earlier)}`) +
      when(fork, `, in a fork of the conversation of ${shown(fork)}`);
    return [
      `Give ${name === undefined ? 'an agent' : shown(name)} ${what}${conversation}.${when(schema, ' Its reply must match a schema.')}`,
      block,
    ];
  },
  approve: (_, question) => [`Stop until a person says yes to this: ${inline(String(question))}`],
  blocked: (_, reason) => [`Stop, and report the target as blocked: ${inline(String(reason))}`],
  for_each: (loop) => describeLoop(`For ${describeSource(loop.in)}, as ${shown(loop.as ?? 'item')}`, loop),
  while: (loop) => describeLoop(`While ${shown(loop.if)}, at most ${loop.max} times`, loop),
  repeat_until: (loop) =>
    describeLoop(
      `Until ${shown(loop.if)}, ${when(loop.min, `at least ${loop.min} and `)}at most ${loop.max} times`,
      loop,
    ),
  repeat: (loop) => describeLoop(`${loop.count} times`, loop),
  retry: (retry) => [
    `Try these up to ${retry.max} times${when(retry.backoff, `, waiting ${retry.backoff} and then twice as long each time`)}.`,
    stepList(retry.do),
  ],
  sequence: (_, steps) => ['Do these in order.', stepList(steps)],
  parallel: (_, steps) => ['Do these at the same time.', stepList(steps)],
  tap: (_, steps) => ['Do these on the side, keeping the value from before.', stepList(steps)],
  switch: ({ cases, else: otherwise }) => [
    'Take the first case that holds.',
    ...(cases as JsonObject[]).map((each) => labelled(`If ${shown(each.if)}:`, each.do)),
    labelled('Otherwise:', otherwise),
  ],
  try: (parts) => [
    'Try these.',
    stepList(parts.do),
    labelled('If one fails:', parts.catch),
    labelled('In any case, last:', parts.finally),
  ],
};

function describeStep(step: JsonObject): string {
  const { id, save, timeout, on_fail, on_ok, ...own } = step;
  const kind = Object.keys(own).find((key) => Object.hasOwn(KINDS, key));
  const [sentence, ...blocks] = (kind && KINDS[kind]?.(fieldsOf(own[kind]), own[kind])) || [
    `Do the plugin's step ${shown(own)}.`,
  ];
  const sentences = [
    when(id, `${shown(id)}:`),
    sentence,
    when(save, `Save the result as ${shown(save)}.`),
    when(timeout, `Give up after ${timeout}.`),
    when(
      on_ok,
      on_ok === 'end' ? 'If it succeeds, go to the end of this list.' : `If it succeeds, go to ${shown(on_ok)}.`,
    ),
    when(on_fail, `If it fails, go to ${shown(on_fail)}.`),
  ];
  return [sentences.filter(Boolean).join(' '), ...blocks].filter(Boolean).join('\n\n');
}

/** Valid steps as a numbered Markdown list. */
export function stepList(steps: unknown): string {
  return (steps as JsonObject[]).map((step, index) => listItem(`${index + 1}.`, describeStep(step))).join('\n');
}
