import { positiveDuration, strictObject, text } from '../../spec/primitives.ts';
import { defaultWording, placedProblems } from '../../spec/problems.ts';
import { isObject, type JsonObject, toJson } from '../../sys/text/json.ts';
import { didYouMean } from '../../sys/text/phrases.ts';
import { fieldTools } from './field-tools.ts';
import { hash, withoutNestedSteps } from './fingerprint.ts';
import { runList, type Step } from './interpret.ts';
import { jumpWarnings } from './jump-warnings.ts';
import { type FieldPath, type Runnable, type StepKind, variableName } from './kind.ts';
import { APPROVE, approve } from './kinds/approve.ts';
import type { CompileOptions, Program } from './program.ts';
import { success } from './result.ts';
import { shellName } from './scope.ts';

const MAX_DEPTH = 5;

export const COMMON_FIELDS = {
  id: text.regex(/^[\w-]+$/, 'must be letters, digits, - and _.').optional(),
  save: variableName.optional(),
  timeout: positiveDuration.optional(),
  on_fail: text.optional(),
  on_ok: text.optional(),
};

const NO_OP: Runnable = async () => success(null);

/** The part of a label that names one of a step's lists, such as `case2.` or `catch.`. */
function branchName([, part, index]: FieldPath): string {
  if (part === undefined || part === 'do') return '';
  return part === 'cases' ? `case${Number(index) + 1}.` : `${part}.`;
}

/** Walks the steps once, in the order written, validating each and turning it into a function. */
class Compilation {
  readonly program: Program = {
    run: NO_OP,
    errors: [],
    warnings: [],
    pendingValidations: [],
    labels: new Map(),
    agents: [],
    secrets: new Set(),
  };
  /** The compiled steps, in the order written. */
  readonly steps: Step[] = [];
  readonly #compileOptions: CompileOptions;
  readonly #conversations = new Map<string, string>();
  #variables: string[] = [];
  /** A hash of all that has been compiled. */
  #chain = '';
  #depth = 0;

  constructor(compileOptions: CompileOptions) {
    this.#compileOptions = compileOptions;
  }

  /**
   * Compiles a list of steps. `number` is the enclosing step's number, such as `2.1.`. `first` is the index of
   * `written[0]`.
   */
  list(path: FieldPath, written: unknown[], number: string, first = 0): Runnable {
    if (this.#depth > MAX_DEPTH) {
      this.#error(path, `is nested more than ${MAX_DEPTH} deep.\nMove the inner steps into a script.`);
      return NO_OP;
    }
    this.#depth++;
    const ids = written.map((step) => (isObject(step) ? step.id : undefined));
    const steps = written.flatMap(
      (step, index) => this.#step([...path, first + index], step, `${number}${first + index + 1}`, ids) ?? [],
    );
    this.#depth--;
    if (steps.length === written.length)
      for (const { index, message } of jumpWarnings(steps))
        this.program.warnings.push({ path: [...path, first + index, 'on_fail'], message });
    this.#mix('end of list');
    return (context) => runList(steps, context);
  }

  #step(path: FieldPath, written: unknown, number: string, siblings: unknown[]): Step | undefined {
    const given = isObject(written) ? written : {};
    const kind = this.#kindOf(path, given);
    const parsed =
      kind &&
      strictObject({ ...COMMON_FIELDS, ...kind.fields }).safeParse(given, { error: defaultWording, jitless: true });
    for (const problem of parsed?.error ? placedProblems(parsed.error, path) : []) {
      this.program.errors.push({
        ...problem,
        message: `${problem.message}\nA valid step is ${toJson(kind?.example)}.`,
      });
    }
    const step = kind && parsed?.success ? this.#compile(path, kind, given, parsed.data, number) : undefined;
    if (step) step.onFail = this.#jumpTarget([...path, 'on_fail'], given.on_fail, siblings);
    // A plugin's kind may have a field of that name.
    if (step && !kind?.fields.on_ok) {
      const endsList = given.on_ok === 'end' && !siblings.includes('end');
      step.onOk = endsList ? siblings.length : this.#jumpTarget([...path, 'on_ok'], given.on_ok, siblings);
    }
    // Declared even by a faulty step, so that one mistake is reported once.
    if (typeof given.save === 'string') this.#declare([...path, 'save'], given.save);
    return step;
  }

  #kindOf(path: FieldPath, step: JsonObject): StepKind | undefined {
    const { kinds, isPartial } = this.#compileOptions;
    const candidates = Object.keys(step).filter((key) => kinds.has(key));
    // A plugin's kind may have a field with the name of a newer built-in one.
    const named = candidates.filter(
      (key) => key !== APPROVE || !candidates.some((other) => other !== key && kinds.get(other)?.fields[key]),
    );
    if (named.length === 1) return kinds.get(named[0] as string);
    const stranger = Object.keys(step).find((key) => !(key in COMMON_FIELDS));
    const known = [...kinds.keys()];
    if (named.length > 1) this.#error(path, `is both ${named.join(' and ')}.\nMake each a step of its own.`);
    else if (!(isPartial && stranger)) {
      const problem = stranger ? `has the unknown kind "${stranger}".${didYouMean(stranger, known)}` : 'is not a step.';
      this.#error(path, `${problem}\nA step, such as {"run":"npm test"}, has one of: ${known.join(', ')}.`);
    }
    return undefined;
  }

  #compile(path: FieldPath, kind: StepKind, written: JsonObject, fields: JsonObject, number: string): Step {
    const { id, save, timeout } = fields as Pick<Step, 'id' | 'save' | 'timeout'>;
    if (id && this.steps.some((other) => other.id === id))
      this.#error([...path, 'id'], `repeats "${id}". Each id names one step.`);
    if (kind === approve) this.program.asksApproval = true;
    this.#mix(toJson(withoutNestedSteps(written)));
    const step: Step = {
      label: id ?? `${kind.name} ${number}`,
      fingerprint: this.#chain,
      run: NO_OP,
      isLeaf: true,
      id,
      save,
      timeout,
    };
    const start = this.steps.push(step) - 1;

    const inner = (at: FieldPath, steps: unknown[], first?: number): Runnable => {
      step.isLeaf = false;
      return this.list([...path, ...at], steps, `${number}.${branchName(at)}`, first);
    };
    step.run = kind.compile(fields, {
      ...fieldTools(this.program, this.#compileOptions, {
        path,
        variables: () => this.#variables,
        onRead: (read) => this.#mix(read),
      }),
      id,
      conversations: this.#conversations,
      steps: inner,
      scoped: (declared, compile) => this.#scoped(path, declared, compile).compiled,
      branches: (at, steps) => {
        const branches = steps.map((branch, index) => this.#scoped(path, [], () => inner(at, [branch], index)));
        this.#variables = [...new Set([...this.#variables, ...branches.flatMap(({ variables }) => variables)])];
        return branches.map(({ compiled }) => compiled);
      },
    });
    if (save && !step.isLeaf) this.program.readsValues = true;
    // Later steps of a loop's body affect its next iteration, so they count in the fingerprint. So does a leaf's prompt
    // file.
    for (const each of kind.repeats || step.isLeaf ? this.steps.slice(start) : [])
      each.fingerprint = hash(each.fingerprint + this.#chain);
    return step;
  }

  #scoped<Compiled>(
    path: FieldPath,
    declared: string[],
    compile: () => Compiled,
  ): { compiled: Compiled; variables: string[] } {
    const outer = this.#variables;
    for (const name of declared) this.#declare(path, name);
    const compiled = compile();
    const variables = this.#variables;
    this.#variables = outer;
    return { compiled, variables };
  }

  #declare(path: FieldPath, name: string): void {
    const twin = this.#variables.find((other) => other !== name && shellName(other) === shellName(name));
    if (twin) this.#error(path, `"${name}" and "${twin}" would both be ${shellName(name)}. Rename one.`);
    if (!this.#variables.includes(name)) this.#variables = [...this.#variables, name];
  }

  #jumpTarget(path: FieldPath, id: unknown, siblings: unknown[]): number | undefined {
    if (typeof id !== 'string') return undefined;
    if (siblings.includes(id)) return siblings.indexOf(id);
    const known = siblings.filter((sibling) => typeof sibling === 'string');
    this.#error(path, `jumps to "${id}", and no step in the same list has that id.${didYouMean(id, known)}`);
    return undefined;
  }

  #mix(content: string): void {
    this.#chain = hash(this.#chain + content);
  }

  #error(path: PropertyKey[], message: string): void {
    this.program.errors.push({ path, message });
  }
}

export async function compileSteps(steps: unknown[], compileOptions: CompileOptions): Promise<Program> {
  const compilation = new Compilation(compileOptions);
  const run = compilation.list(compileOptions.path, steps, '');
  await Promise.all(compilation.program.pendingValidations);
  const labels = new Map(compilation.steps.map(({ fingerprint, label }) => [fingerprint, label]));
  const { readsValues } = compilation.program;
  return { ...compilation.program, run: (context) => run(context.with({ readsValues })), labels };
}
