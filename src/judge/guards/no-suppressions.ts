import { groupBy } from '../../sys/group-by.ts';
import { oneLine } from '../../sys/text/phrases.ts';
import { isSourceFile } from './file-kinds.ts';
import type { ChangedFile, Guard, Violation } from './guard.ts';
import { pairUp } from './pairing.ts';
import { functionsOf } from './source/functions.ts';
import type { Source } from './source/source.ts';
import { fingerprint, sourceOf } from './source/source.ts';
import type { Form } from './suppressions.ts';
import { BUILD_CONSTRAINT, formsOf, GENERATED } from './suppressions.ts';

const ALL_RULES = '*';

/** One rule that one comment, attribute or cast silences. */
interface Suppression {
  source: Source;
  offset: number;
  /** As it is written. */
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

function find(source: Source, forms: Form[], views: { start: number; text: string }[]): Suppression[] {
  const codeStart = source.code.search(/\S|$/);
  return forms
    .filter(({ appliesTo }) => appliesTo?.(source) ?? true)
    .flatMap(({ name, pattern, wide }) =>
      views
        .filter(({ text }) => text.search(pattern) >= 0)
        .flatMap(({ start, text }) =>
          [...text.matchAll(pattern)].map((match) => ({ match, offset: start + match.index })),
        )
        .flatMap(({ match, offset }) => {
          const line = source.matchAt(/\s*.{0,200}/y, source.lineStart(offset)) ?? '';
          const isWide = wide === true || (wide === 'at_top' && offset < codeStart);
          const common = { source, offset, name, isWide, text: match[0], subject: fingerprint(line) };
          return rulesIn(match.groups?.rules).map((rule) => ({ ...common, rule }));
        }),
    );
}

const commentsOf = ({ comments, text }: Source) =>
  comments.map(({ start, end }) => ({ start, text: text.slice(start, end) }));
const codeOf = ({ code }: Source) => [{ start: 0, text: code }];

/** `isNew` files may be generated, or built for one platform: that hides nothing that was checked before. */
function suppressionsIn(source: Source, isNew: boolean): Suppression[] {
  const { comments, code } = formsOf(source.language);
  const hiding = isNew ? [] : [GENERATED, ...(source.language === 'go' ? [BUILD_CONSTRAINT] : [])];
  const found = [...find(source, [...comments, ...hiding], commentsOf(source)), ...find(source, code, codeOf(source))];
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
      (one) => narrows(each, one) && (one.isWide || (replacedAt.get(one) ?? each.offset) === each.offset),
    );
    if (old) replacedAt.set(old, each.offset);
    return !old;
  });
}

function addedSuppressions(files: ChangedFile[]): Suppression[] {
  const kindOf = ({ name, rule, isWide }: Suppression): string => `${name} ${rule} ${isWide}`;
  const { added, removed } = pairUp(
    files.flatMap(({ path, before }) => suppressionsIn(sourceOf(path, before), false)),
    files.flatMap(({ path, before, after }) => suppressionsIn(sourceOf(path, after), !before)),
    (each) => `${kindOf(each)} ${each.subject} ${each.source.path}`,
    (each) => `${kindOf(each)} ${each.source.path}`,
    // To another file it can only move with its code, or one file of a batch could pay for another.
    (each) => `${kindOf(each)} ${each.subject}`,
  );
  return withoutNarrowed(added, removed);
}

function removedEnabler(before: Source, after: Source): string | undefined {
  const enablersIn = (source: Source): Suppression[] =>
    find(source, formsOf(source.language).enablers, source.language === 'rust' ? codeOf(source) : commentsOf(source));
  const [enabler] = pairUp(enablersIn(before), enablersIn(after), ({ rule }) => rule).removed;
  return enabler && `removes "${oneLine(enabler.text, 60)}" from ${after.path}, which turned a check on`;
}

/** How many regions are switched off and never on again. */
function openRegions(source: Source): number {
  const countOf = (pattern: RegExp): number => commentsOf(source).filter(({ text }) => pattern.test(text)).length;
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
  const headsIn = (source: Source): { name: string; start: number; isTyped: boolean }[] =>
    functionsOf(source).map(({ name, start, body }) => {
      const head = source.code.slice(start, body.start - 1);
      const isTyped =
        /->|[(,]\s*\**\w+\s*:/.test(head) || /^\s*# type: \(/.test(source.text.slice(body.start, body.end));
      return { name, start, isTyped };
    });
  const { pairs } = pairUp(
    headsIn(before),
    headsIn(after),
    ({ name, isTyped }) => `${name} ${isTyped}`,
    ({ name }) => name,
  );
  const [, head] = pairs.find(([was, is]) => was.isTyped && !is.isTyped) ?? [];
  return head && `removes the annotations of ${head.name} in ${after.placeOf(head.start)}, so that it goes unchecked`;
}

/** A tool can also be silenced by what a change takes away. */
function silencedByRemoval({ path, before, after }: ChangedFile): Violation[] {
  if (!before || !after) return [];
  const [old, now] = [sourceOf(path, before), sourceOf(path, after)];
  const text = removedEnabler(old, now) ?? stretchedRegion(old, now) ?? untypedFunction(old, now);
  return text ? [{ file: path, text }] : [];
}

function violationFor(added: Suppression[]): Violation {
  const offsets = new Set(added.map(({ offset }) => offset));
  const { source, offset, text, name } = added.reduce((first, each) => (each.offset < first.offset ? each : first));
  const shown = { 'non-null': 'a non-null assertion', any: 'the type any', Any: 'the type Any', cast: 'a cast()' }[
    name
  ];
  const more = offsets.size > 1 ? `, and ${offsets.size - 1} more` : '';
  return {
    file: source.path,
    text: `silences a tool in ${source.placeOf(offset)} with ${shown ?? `"${oneLine(text, 60)}"`}${more}`,
  };
}

export const noSuppressions: Guard = (files) => {
  const sources = files.filter(({ path, before, after }) => isSourceFile(path, (after ?? before)?.text));
  const added = groupBy(addedSuppressions(sources), ({ source }) => source.path);
  return sources.flatMap((file) => {
    const own = added.get(file.path);
    return own ? violationFor(own) : silencedByRemoval(file);
  });
};
