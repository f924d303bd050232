import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from 'yaml';
import { isObject, type JsonObject } from '../sys/text/json.ts';
import { fieldName, type PlacedProblem, type Problem } from './problems.ts';

/**
 * The source text of answers, keyed by their list of steps or workers: the only part that is passed along without being copied.
 */
const sources = new WeakMap<object, string>();

function stepsOf({ runtime }: JsonObject): object | undefined {
  return isObject(runtime) ? [runtime.steps, runtime.workers].find(Array.isArray) : undefined;
}

export function rememberSource(answers: JsonObject, text: string): void {
  const steps = stepsOf(answers);
  if (steps) sources.set(steps, text);
}

/** For answers that were made from others, with every value in its place. */
export function inheritSource(answers: JsonObject, original: JsonObject): void {
  const text = sources.get(stepsOf(original) ?? {});
  if (text) rememberSource(answers, text);
}

/** The offset of `path` in the source or, if it does not exist, of its nearest parent that does. */
function offsetOf(node: unknown, [key, ...rest]: PropertyKey[]): number | undefined {
  const pair = isMap(node) ? node.items.find((item) => isScalar(item.key) && item.key.value === key) : undefined;
  const child = isSeq(node) ? node.items[key as number] : pair?.value;
  const start = pair?.key ?? child;
  return isNode(start) ? (offsetOf(child, rest) ?? start.range?.[0]) : undefined;
}

/** Adds line numbers, if the answers were read from text. */
export function locateProblems(answers: JsonObject, problems: PlacedProblem[]): Problem[] {
  const text = problems.length > 0 ? sources.get(stepsOf(answers) ?? {}) : undefined;
  const lineCounter = new LineCounter();
  const contents = text && parseDocument(text, { lineCounter }).contents;
  return problems.map(({ path, message, unknownKey }) => {
    const offset = offsetOf(contents, unknownKey === undefined ? path : [...path, unknownKey]);
    return { field: fieldName(path), message, ...(offset !== undefined && { line: lineCounter.linePos(offset).line }) };
  });
}
