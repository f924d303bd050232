import type { Node } from 'web-tree-sitter';
import { ancestorsOf, field, itemsOf, type Source, types } from './source.ts';

export const FUNCTIONS = types(`function_declaration generator_function_declaration function_expression arrow_function
  method_definition function_definition function_item method_declaration func_literal lambda_expression
  closure_expression`);
const CLASSES = types(`class_declaration abstract_class_declaration class_definition interface_declaration
  enum_declaration record_declaration struct_item enum_item trait_item type_spec`);

/** A function, a class or an export that has a name. */
export interface Definition {
  source: Source;
  kind: 'function' | 'class' | 'export';
  name: string;
  node: Node;
}

/** Its own name, or that of the variable or property which holds it. Empty if it has neither. */
function nameOf(source: Source, node: Node): string {
  const { parent } = node;
  const isHeld = field(parent, 'value', 'right')?.equals(node);
  const name = (isHeld ? field(parent, 'name', 'key', 'property', 'left') : undefined) ?? field(node, 'name');
  // A computed name, as in `this[level] = ...`, names no one function.
  return name?.type === 'subscript_expression' ? '' : source.textOf(field(name, 'property') ?? name);
}

/** The nearest function around a node. */
export const functionAround = (node: Node): Node | undefined =>
  ancestorsOf(node).find(({ type }) => FUNCTIONS.includes(type));

/** The names that a statement exports, by `export`, `module.exports` or `__all__`. */
function exportedBy(source: Source, node: Node): string[] {
  const [target, value] = [source.textOf(field(node, 'left')), field(node, 'right')];
  const namesOf = (nodes: (Node | undefined)[]): string[] =>
    nodes
      .filter((each) => !each?.isError)
      .map((each) => source.textOf(field(each, 'alias', 'name', 'key') ?? each).replace(/["']/g, ''));
  if (node.type === 'export_statement') {
    const declaration = field(node, 'declaration');
    const clause = node.namedChildren.find(({ type }) => type === 'export_clause');
    if (/^export\s+(?:default\b|=)/.test(source.textOf(node))) return ['default'];
    if (field(declaration, 'name')) return namesOf([declaration]);
    return namesOf(declaration || clause ? itemsOf(declaration ?? clause) : [field(node, 'source')]);
  }
  if (target === '__all__' || (target === 'module.exports' && value?.type === 'object')) return namesOf(itemsOf(value));
  return target === 'module.exports' ? ['default'] : (/(?<=^(?:module\.)?exports\.)[\w$]+$/.exec(target) ?? []);
}

function findDefinitions(source: Source): Definition[] {
  const named = source.all([...FUNCTIONS, ...CLASSES]).map((node): Definition => {
    return { source, node, name: nameOf(source, node), kind: CLASSES.includes(node.type) ? 'class' : 'function' };
  });
  // By name, since each overload of a function is exported again.
  const exported = new Map<string, Definition>();
  for (const node of source.all(types('export_statement assignment_expression assignment')))
    for (const name of exportedBy(source, node)) exported.set(name, { source, node, name, kind: 'export' });
  return [...named, ...exported.values()].filter(({ name }) => name);
}

const found = new WeakMap<Source, Definition[]>();

export function definitionsIn(source: Source): Definition[] {
  const definitions = found.get(source) ?? findDefinitions(source);
  found.set(source, definitions);
  return definitions;
}

export const functionsIn = (source: Source): Definition[] =>
  definitionsIn(source).filter(({ kind }) => kind === 'function');
