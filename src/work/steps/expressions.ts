import { type ASTNode, Environment } from '@marcbachmann/cel-js';
import { messageOf } from '../../sys/errors.ts';
import { isObject, type JsonObject } from '../../sys/text/json.ts';
import { didYouMean, oneLine } from '../../sys/text/phrases.ts';
import { StepFailure } from './result.ts';

const ARITHMETIC: Record<string, (a: number, b: number) => number> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
};

function divide(a: number | bigint, b: number | bigint): unknown {
  if (Number(b) === 0) throw new Error('division by zero');
  return toCel(Number(a) / Number(b));
}

/** CEL will not add an int to a double, so `coverage + 1` would work for 80 and fail for 80.5. */
function createEnvironment(options: { unlistedVariablesAreDyn?: boolean } = {}): Environment {
  const environment = new Environment({ ...options, homogeneousAggregateLiterals: false });
  for (const [sign, apply] of Object.entries(ARITHMETIC)) {
    for (const operands of [`int ${sign} double`, `double ${sign} int`])
      environment.registerOperator(`${operands}: double`, (a, b) => apply(Number(a), Number(b)));
  }
  for (const operands of ['int / double', 'double / int']) environment.registerOperator(`${operands}: dyn`, divide);
  return environment;
}

/** The members of the names whose shape is fixed. */
export const MEMBERS: Record<string, string[]> = { last: ['ok', 'value'], iter: ['index', 'previous'] };
export const NAMES = ['target', 'vars', 'last', 'iter', 'evidence'];

const anyNames = createEnvironment({ unlistedVariablesAreDyn: true });
const converted = new WeakMap<object, unknown>();

function mapValues(value: unknown, convert: (inner: unknown) => unknown): unknown {
  if (Array.isArray(value)) return value.map(convert);
  return isObject(value)
    ? Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, convert(inner)]))
    : value;
}

/** CEL tells 2 from 2.0, and JSON does not. A whole number becomes an int, so that `n % 2` works. */
function toCel(value: unknown): unknown {
  if (typeof value !== 'object' || value === null)
    return Number.isSafeInteger(value) ? BigInt(value as number) : (value ?? null);
  if (!converted.has(value)) {
    const inner = mapValues(value, toCel) as object;
    // CEL tells an object's type by its constructor, which a key of that name would hide.
    converted.set(value, Object.hasOwn(inner, 'constructor') ? new Map(Object.entries(inner)) : inner);
  }
  return converted.get(value);
}

function fromCel(value: unknown): unknown {
  if (value instanceof Map) return fromCel(Object.fromEntries(value));
  return typeof value === 'bigint' && Number.isSafeInteger(Number(value)) ? Number(value) : mapValues(value, fromCel);
}

/** The offsets of the `/` operators in a syntax tree. */
function divisionsIn(tree: unknown): number[] {
  if (Array.isArray(tree)) return tree.flatMap(divisionsIn);
  if (!isObject(tree) || !('op' in tree)) return [];
  const node = tree as unknown as ASTNode;
  return [...(node.op === '/' ? [node.input.indexOf('/', node.args[0].range.end)] : []), ...divisionsIn(node.args)];
}

/** CEL drops the remainder of two ints, so `failed / all` would be 0 for 9 and 10. This makes each dividend a double. */
function withExactDivision(source: string): string {
  return divisionsIn(anyNames.parse(source).ast)
    .sort((a, b) => b - a)
    .reduce((text, at) => `${text.slice(0, at)}* 1.0 ${text.slice(at)}`, source);
}

const firstLine = (error: unknown): string => messageOf(error).split('\n')[0] ?? '';

export function unknownName(name: string, known: string[]): string {
  const hint =
    didYouMean(name, known) ||
    (known.length > 0 ? ` Known here: ${known.join(', ')}.` : ' Nothing has been saved yet.');
  return `names "${name}", which is unknown here.${hint}`;
}

/** What is wrong with an expression, given the variables in scope; else the type of its value. */
export function validateExpression(
  source: string,
  variables: string[],
  extra: string[],
): { problem?: string; type?: string } {
  const environment = createEnvironment();
  for (const [name, members] of Object.entries({ ...MEMBERS, vars: variables })) {
    environment.registerVariable({ name, schema: Object.fromEntries(members.map((member) => [member, 'dyn'])) });
  }
  for (const name of ['target', 'evidence', ...extra]) environment.registerVariable(name, 'dyn');
  const parses = anyNames.check(source).error?.name !== 'ParseError';
  const { valid, type, error } = environment.check(parses ? withExactDivision(source) : source);
  if (valid) return { type };

  const [, kind, name = ''] = /^(Unknown variable|No such key): (\w+)/.exec(firstLine(error)) ?? [];
  if (!kind)
    return {
      problem: `is not valid CEL: ${firstLine(error)}.\nA valid one is: last.value == "green" && iter.index < 5`,
    };
  if (kind === 'Unknown variable' && variables.includes(name))
    return { problem: `names "${name}". Write it as vars.${name}.` };
  const owner = Object.keys(MEMBERS).find((each) => source.includes(`${each}.${name}`));
  return {
    problem: unknownName(
      name,
      kind === 'Unknown variable' ? [...NAMES, ...extra] : (MEMBERS[owner ?? ''] ?? variables),
    ),
  };
}

/** The value of an expression that needs no variable to have one. */
export function constantValue(source: string): unknown {
  try {
    return anyNames.evaluate(withExactDivision(source), {});
  } catch {
    return undefined;
  }
}

export function evaluator(source: string): (names: JsonObject) => unknown {
  const evaluate = anyNames.parse(withExactDivision(source));
  return (names) => {
    try {
      return fromCel(evaluate(toCel(names) as JsonObject));
    } catch (error) {
      throw new StepFailure(oneLine(`${firstLine(error)}, in: ${source}`, 200));
    }
  };
}
