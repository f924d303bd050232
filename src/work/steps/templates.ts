import Handlebars from 'handlebars';
import { messageOf } from '../../sys/errors.ts';
import type { JsonObject } from '../../sys/text/json.ts';
import { oneLine } from '../../sys/text/phrases.ts';
import { MEMBERS, NAMES, unknownName } from './expressions.ts';
import { StepFailure } from './result.ts';
import { asText } from './scope.ts';

const BLOCKS = ['if', 'unless', 'each', 'with'];

/** Handlebars' defaults, set explicitly because it otherwise prints a warning for each denied access. */
const OWN_PROPERTIES_ONLY = { allowProtoMethodsByDefault: false, allowProtoPropertiesByDefault: false };

export interface TemplateOptions {
  variables: string[];
  secrets?: boolean;
  encode?(text: string): string;
}

/**
 * Validates the names in a template, and routes each `{{value}}` through a helper that can show a list or an object.
 */
class TemplateVisitor extends Handlebars.Visitor {
  readonly problems: string[] = [];
  readonly environment: string[] = [];
  readonly #options: TemplateOptions;
  /** Inside `each` and `with`, names belong to an item. */
  #depth = 0;

  constructor(options: TemplateOptions) {
    super();
    this.#options = options;
  }

  override MustacheStatement(node: hbs.AST.MustacheStatement): void {
    if (node.params.length > 0)
      this.problems.push('calls a helper. Only names, #if, #unless, #each and #with are allowed.');
    this.accept(node.path);
    node.params = [node.path];
    node.path = { type: 'PathExpression', data: false, depth: 0, parts: ['show'], original: 'show', loc: node.loc };
  }

  override BlockStatement(node: hbs.AST.BlockStatement): void {
    const name = node.path.original;
    if (!BLOCKS.includes(name)) this.problems.push(`has a block #${name}. The blocks are #${BLOCKS.join(', #')}.`);
    this.acceptArray(node.params);
    const descends = Number(name === 'each' || name === 'with');
    this.#depth += descends;
    this.accept(node.program);
    this.#depth -= descends;
    this.accept(node.inverse);
  }

  override PartialStatement(): void {
    this.problems.push('has a partial. Only names, #if, #unless, #each and #with are allowed.');
  }

  override PathExpression({ parts: [name, member], depth, data }: hbs.AST.PathExpression): void {
    if (data || name === undefined) return;
    const mayBeAnItems = depth < this.#depth && name !== 'vars' && !(name === 'env' && this.#options.secrets);
    if (mayBeAnItems) return;
    const names = this.#options.secrets ? [...NAMES, 'env'] : NAMES;
    const members = name === 'vars' ? this.#options.variables : MEMBERS[name];
    if (!names.includes(name)) this.problems.push(unknownName(name, names));
    else if (name === 'env' && member) this.environment.push(member);
    else if (member && members && !members.includes(member)) this.problems.push(unknownName(member, members));
  }
}

export interface Template {
  problems: string[];
  /** The environment variables that it uses. */
  environment: string[];
  render(names: JsonObject): string;
}

export function compileTemplate(source: string, options: TemplateOptions): Template {
  const visitor = new TemplateVisitor(options);
  const { problems, environment } = visitor;
  const { encode = (text: string): string => text } = options;
  const helpers = { show: (value: unknown) => encode(asText(value)) };
  let template: Handlebars.TemplateDelegate | undefined;
  try {
    const tree = Handlebars.parseWithoutProcessing(source);
    visitor.accept(tree);
    // With `compat`, a name that an item of #each lacks is looked for outside it.
    template = Handlebars.compile(tree, { noEscape: true, compat: true });
  } catch (error) {
    problems.push(`is not a valid template: ${oneLine(messageOf(error), 160)}\nWrite \\{{ for a literal {{.`);
  }

  function render(names: JsonObject): string {
    const env = Object.fromEntries(environment.map((name) => [name, process.env[name]]));
    try {
      return template?.({ ...names, env }, { helpers, ...OWN_PROPERTIES_ONLY }) ?? '';
    } catch (error) {
      throw new StepFailure(oneLine(`a template failed: ${messageOf(error)}`, 200));
    }
  }
  return { problems, environment, render };
}
