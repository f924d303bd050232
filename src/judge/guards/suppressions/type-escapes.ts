import type { Node } from 'web-tree-sitter';
import { ancestorsOf, field, type Source, types } from '../source/source.ts';

/** A place where a type checker is told to stop checking. */
export interface TypeEscape {
  node: Node;
  name: string;
}

/** A function that takes whatever it is given, as a wrapper does, can only be typed with `any`. */
function isInWrapper(source: Source, node: Node, passesAll: RegExp): boolean {
  const holder = ancestorsOf(node).find((each) => field(each, 'parameters'));
  const isReturned = holder && node.startIndex > (field(holder, 'parameters')?.endIndex ?? 0);
  const isInHead = node.endIndex <= (field(holder, 'body')?.startIndex ?? Infinity);
  return Boolean(isReturned && isInHead && passesAll.test(source.textOf(field(holder, 'parameters'))));
}

function inTypeScript(source: Source, node: Node): string | undefined {
  const text = source.textOf(node);
  if (node.type === 'non_null_expression') return 'a non-null assertion';
  if (node.type !== 'predefined_type')
    return node.children.some(({ type }) => type === '!') ? 'a non-null assertion' : undefined;
  if (!/^(?:any|never|unknown)$/.test(text)) return undefined;
  const [parent, ...above] = ancestorsOf(node).filter(({ type }) => !/^(?:parenthesized_|type_arguments)/.test(type));
  const isCast = (each: Node | undefined): boolean => /^(?:as_expression|type_assertion)$/.test(each?.type ?? '');
  if (text !== 'any') return isCast(parent) && (text === 'never' || isCast(above[0])) ? 'a forced cast' : undefined;
  if (isCast(parent)) return 'a cast to any';
  const isRest = /^\.\.\.\w+: any\[\]$/.test(source.textOf(above[1]));
  return isRest || isInWrapper(source, node, /^\(\s*\.\.\.\w+: any\[\]/) ? undefined : 'the type any';
}

/** `Any` as the whole of a type. Inside another, as in `dict[str, Any]`, it is how such things are written. */
const ANY =
  /^(?:(?:\w+\.)?(?:Union|Annotated|Final|ClassVar)\[|[("'\s])*(?:\w+\.)?Any(?:\s*\|\s*Any)*[)"'\s]*(?:$|[,\]])/;

const DECLARES_A_TYPE = /^(?:typed_\w*parameter|function_definition|assignment|type_alias_statement)$/;

function isTypingsCast({ code }: Source, name: string): boolean {
  const [, module] = /^(?:(\w+)\.)?cast$/.exec(name) ?? [];
  if (name === 'cast') return /^[ \t]*from typing\w* import (?:\([^)]*|.*)\bcast\b/m.test(code);
  return module !== undefined && (/^(?:t|typing\w*)$/.test(module) || code.includes(`import typing as ${module}\n`));
}

function inPython(source: Source, node: Node): string | undefined {
  const textOf = (name: string): string => source.textOf(field(node, name));
  switch (node.type) {
    case 'call':
      return isTypingsCast(source, textOf('function')) ? 'a cast()' : undefined;
    case 'aliased_import':
      return /^(?:Any|cast)$/.test(textOf('name')) && /^from typing/.test(source.textOf(node.parent))
        ? `an alias of ${textOf('name')}`
        : undefined;
    case 'assignment':
      if (isTypingsCast(source, textOf('right'))) return 'an alias of cast';
      return ANY.test(source.textOf(field(node, 'right'), source.code)) ? 'an alias of Any' : undefined;
    case 'class_definition':
      return ANY.test(textOf('superclasses')) ? 'the type Any' : undefined;
  }
  if (!ANY.test(source.textOf(node)) || !DECLARES_A_TYPE.test(node.parent?.type ?? '')) return undefined;
  const isUsual = source.textOf(node.parent).startsWith('*');
  return isUsual || isInWrapper(source, node, /\*\w+: [\w.]+,[\s\S]*\*\*\w+: [\w.]+/) ? undefined : 'the type Any';
}

export function typeEscapesIn(source: Source): TypeEscape[] {
  const [candidates, judge] =
    source.language === 'python'
      ? [types('type call aliased_import assignment class_definition'), inPython]
      : [types('predefined_type non_null_expression public_field_definition variable_declarator'), inTypeScript];
  return source.all(candidates).flatMap((node) => {
    const name = judge(source, node);
    return name ? { node, name } : [];
  });
}
