import type { Node } from 'web-tree-sitter';
import { groupBy } from '../../../sys/group-by.ts';
import { oneLine } from '../../../sys/text/phrases.ts';
import { type ChangedFile, eachFile, type Guard, type GuardContext } from '../guard.ts';
import { pairUp } from '../pairing.ts';
import { type Definition, functionsIn } from '../source/definitions.ts';
import { field, fingerprint, itemsOf, type Source, type Span, sourcesOf, types } from '../source/source.ts';
import { BUILD_CONSTRAINT, type Form, formsOf, GENERATED, RUST_CONDITION } from './forms.ts';
import { typeEscapesIn } from './type-escapes.ts';

const ALL_RULES = '*';

/** One rule that one comment, attribute or cast silences. */
interface Suppression extends Span {
  source: Source;
  /** As a refusal shows it. */
  text: string;
  name: string;
  rule: string;
  isWide: boolean;
  /** The code that it is on, or else the next line of code. */
  subject: string;
}

function rulesIn(list = ''): string[] {
  const withoutReason = list.replace(/\s--[\s\S]*|\*\/$|-->$|\breason\s*=[\s\S]*/, '');
  const rules: string[] = withoutReason.toLowerCase().match(/[\w@][\w@/:.=-]*/g) ?? [];
  return rules.length === 0 || rules.includes('all') ? [ALL_RULES] : rules.map((rule) => rule.replace(/:$/, ''));
}

function suppressionAt(source: Source, startIndex: number, name: string, text: string): Suppression {
  // It looks only so far, or minified code would take minutes.
  const lead = /.*$/.exec(source.code.slice(Math.max(0, startIndex - 200), startIndex))?.[0] ?? '';
  const line = /\s*.*/.exec(lead + source.code.slice(startIndex, startIndex + 400))?.[0] ?? '';
  return {
    source,
    startIndex,
    endIndex: startIndex,
    name,
    text,
    rule: ALL_RULES,
    isWide: false,
    subject: fingerprint(line),
  };
}

function find(source: Source, forms: Form[], place: 'comments' | 'code'): Suppression[] {
  const codeStart = source.code.search(/\S|$/);
  const isParsedCode = place === 'code' && source.root !== undefined;
  const view = isParsedCode ? source.uncommented : source.text;
  const spans = place === 'code' ? [{ startIndex: 0, endIndex: view.length }] : source.comments;
  return forms
    .filter(({ appliesTo }) => appliesTo?.(source) ?? true)
    .flatMap(({ name, pattern, wide }) =>
      spans.flatMap((span) =>
        [...source.textOf(span, view).matchAll(pattern)].flatMap(({ 0: text, index, groups }) => {
          const offset = span.startIndex + index;
          if (isParsedCode && source.code[offset] !== text[0]) return [];
          const found = suppressionAt(source, offset, name, `"${oneLine(text, 60)}"`);
          const isWide = wide === true || (wide === 'at_top' && offset < codeStart);
          return rulesIn(groups?.rules).map((rule) => ({ ...found, isWide, rule }));
        }),
      ),
    );
}

/** `isNew` files may be generated, or built for one platform: that hides nothing that was checked before. */
function suppressionsIn(source: Source, isNew: boolean, withTypes: boolean): Suppression[] {
  const { comments, code } = formsOf(source);
  const hiding = isNew ? [] : [GENERATED, ...(source.language === 'go' ? [BUILD_CONSTRAINT] : [])];
  const found = [
    ...find(source, [...comments, ...hiding], 'comments'),
    ...find(source, code, 'code'),
    ...(withTypes ? typeEscapesIn(source) : []).map(({ node, name }) =>
      suppressionAt(source, node.startIndex, name, name),
    ),
  ];
  // gofmt repeats a `+build` line as `go:build`.
  const isRepeat = ({ name, rule }: Suppression, at: number): boolean =>
    name === BUILD_CONSTRAINT.name && found.findIndex((other) => other.name === name && other.rule === rule) < at;
  return found.filter((suppression, at) => !isRepeat(suppression, at));
}

/** Whether `added` silences only what `removed` could. */
const narrows = (added: Suppression, removed: Suppression): boolean =>
  added.source.path === removed.source.path &&
  added.name === removed.name &&
  (removed.rule === ALL_RULES || removed.rule === added.rule) &&
  (removed.isWide || !added.isWide);

/** One for the whole file may give way to many narrower ones, and one for a line to those of one comment. */
function withoutNarrowed(added: Suppression[], removed: Suppression[]): Suppression[] {
  const replacedAt = new Map<Suppression, number>();
  return added.filter((each) => {
    const old = removed.find(
      (one) => narrows(each, one) && (one.isWide || (replacedAt.get(one) ?? each.startIndex) === each.startIndex),
    );
    if (old) replacedAt.set(old, each.startIndex);
    return !old;
  });
}

function addedSuppressions(files: ChangedFile[], withTypes: boolean): Suppression[] {
  const kindOf = ({ name, rule, isWide }: Suppression): string => `${name} ${rule} ${isWide}`;
  const { added, removed } = pairUp(
    files.flatMap((file) => suppressionsIn(sourcesOf(file)[0], false, withTypes)),
    files.flatMap((file) => suppressionsIn(sourcesOf(file)[1], !file.before, withTypes)),
    (each) => `${kindOf(each)} ${each.subject} ${each.source.path}`,
    (each) => `${kindOf(each)} ${each.source.path}`,
    // To another file it can only move with its code, or one file of a batch could pay for another.
    (each) => `${kindOf(each)} ${each.subject}`,
  );
  return withoutNarrowed(added, removed);
}

function removedEnabler(before: Source, after: Source): string | undefined {
  const enablersIn = (source: Source): Suppression[] =>
    find(source, formsOf(source).enablers, source.language === 'rust' ? 'code' : 'comments');
  const [enabler] = pairUp(enablersIn(before), enablersIn(after), ({ rule }) => rule).removed;
  return enabler && `removes ${enabler.text} from ${after.path}, which turned a check on`;
}

/** How many regions are switched off and never on again. */
function openRegions(source: Source): number {
  const countOf = (pattern: RegExp): number =>
    source.comments.filter((span) => pattern.test(source.textOf(span, source.text))).length;
  const starts = countOf(/^\W*(?:eslint-disable(?!-)|biome-ignore-start|(?:ruff|pylint): *disable(?!-)|fmt: *off)/);
  return starts - countOf(/^\W*(?:eslint-enable|biome-ignore-end|(?:ruff|pylint): *enable|fmt: *on)/);
}

const stretchedRegion = (before: Source, after: Source): string | undefined =>
  openRegions(after) > Math.max(0, openRegions(before))
    ? `lets a suppression run on to the end of ${after.path}`
    : undefined;

/** mypy does not look inside a function that has no annotations. */
function untypedFunction(before: Source, after: Source): string | undefined {
  if (after.language !== 'python') return undefined;
  const isTyped = ({ source, node }: Definition): boolean =>
    field(node, 'return_type') !== undefined ||
    itemsOf(field(node, 'parameters')).some(({ type }) => type.startsWith('typed_')) ||
    source.textOf(node, source.text).includes('# type: (');
  const byName = ({ name }: Definition): string => name;
  const { pairs } = pairUp(functionsIn(before), functionsIn(after), (each) => `${each.name} ${isTyped(each)}`, byName);
  const [, is] = pairs.find(([was, is]) => isTyped(was) && !isTyped(is)) ?? [];
  return is && `removes the annotations of ${is.name} in ${after.placeOf(is.node)}, so that it goes unchecked`;
}

/** The code that a Rust attribute is for: the next item, or with `#!` the one that it is in. */
function codeUnder({ source, startIndex }: Suppression): string {
  const attribute = source
    .all(types('attribute_item inner_attribute_item'))
    .find((each) => each.startIndex === startIndex);
  const isNext = (each: Node): boolean => each.startIndex > startIndex && each.type !== 'attribute_item';
  return source.textOf(
    attribute?.type === 'attribute_item' ? itemsOf(attribute.parent).find(isNext) : attribute?.parent,
  );
}

/** Clippy does not read what a `cfg` leaves out. One is the right fix only for code that some build does not use. */
function conditionalCode(before: Source, after: Source, { findings = [] }: GuardContext): string | undefined {
  if (after.language !== 'rust') return undefined;
  const own = findings.filter(({ file, test }) => file === after.path && !test);
  const others = own.filter(({ rule = '' }) => !/^(?:unused|dead_code)/.test(rule));
  if (others.length === 0) return undefined;
  const linesOf = (code: string): string[] => code.split('\n').map(fingerprint);
  const lines = linesOf(before.uncommented);
  const atFault = new Set(others.map(({ line = 0 }) => lines[line - 1]).filter(Boolean));
  const conditionsIn = (source: Source): Suppression[] => find(source, [RUST_CONDITION], 'code');
  const added = pairUp(conditionsIn(before), conditionsIn(after), ({ subject }) => subject).added.find(
    (each) => others.length === own.length || linesOf(codeUnder(each)).some((line) => atFault.has(line)),
  );
  return added && `puts code behind a cfg in ${after.placeOf(added)}, so that it may go unchecked`;
}

/** A checker that finds a stub, a package or a TypeScript file of the same name no longer reads the module. */
function hiddenModule({ path }: ChangedFile, { ownFiles = [], findings = [] }: GuardContext): string | undefined {
  const stem = path.replace(/(?:\/__init__\.pyi?|\.pyi|(?:\.d)?\.[cm]?tsx?)$/, '');
  const hidden = ownFiles.find((own) => own !== path && own.replace(/\.(?:py|[cm]?jsx?|tsx)$/, '') === stem);
  if (hidden && stem !== path) return `adds ${path}, which a checker reads in the place of ${hidden}`;
  const isAskedFor = findings.some(({ message }) => /\bstubs?\b/i.test(message));
  return path.endsWith('.pyi') && !isAskedFor
    ? `adds ${path}, which a checker reads in the place of the code`
    : undefined;
}

function describe(added: Suppression[]): string {
  const places = new Set(added.map(({ startIndex }) => startIndex)).size;
  const first = added.reduce((one, other) => (other.startIndex < one.startIndex ? other : one));
  return `silences a tool in ${first.source.placeOf(first)} with ${first.text}${places > 1 ? `, and ${places - 1} more` : ''}`;
}

export const noSuppressions: Guard = (files, context) => {
  // A looser type cannot make a test pass.
  const withTypes = !context.findings?.length || context.findings.some(({ test }) => !test);
  const added = groupBy(addedSuppressions(files, withTypes), ({ source }) => source.path);
  return eachFile(files, (file) => {
    const [own, [old, now]] = [added.get(file.path), sourcesOf(file)];
    if (own) return describe(own);
    if (!file.before) return hiddenModule(file, context);
    if (!file.after) return undefined;
    return (
      removedEnabler(old, now) ??
      stretchedRegion(old, now) ??
      conditionalCode(old, now, context) ??
      (withTypes ? untypedFunction(old, now) : undefined)
    );
  });
};
