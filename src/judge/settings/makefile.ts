const ASSIGNMENT = /^(?:export +)?([\w.-]+) *(?:::?|[?+])?= *(.*)$/gm;
const RULE =
  /^([^\s#:=][^\n#:=]*)::?(?!=)([^\n;]*)(;.*)?((?:\n(?:\t.*|#.*|ifn?(?:eq|def)\b.*|else\b.*|endif\b.*|(?=\n)))*)/gm;
const MAX_NESTING = 5;

const wordsOf = (text: string): string[] => text.split(/\s+/).filter(Boolean);

/** The shell lines that `make` may run for `targets` and what they depend on. With none, it makes the first. */
export function recipesFor(makefile: string, targets: string[]): string[] {
  const text = makefile.replace(/\r/g, '').replace(/\\\n/g, ' ');
  const variables = new Map([
    ['MAKE', 'make'],
    ['CURDIR', '.'],
    ...[...text.matchAll(ASSIGNMENT)].map(([, name = '', value = '']): [string, string] => [name, value]),
  ]);
  const expand = (line: string, depth = 0): string =>
    line.replace(/\$\$|\$[({]([\w.-]+)[)}]/g, (_, name?: string) =>
      name === undefined ? '$' : depth < MAX_NESTING ? expand(variables.get(name) ?? '', depth + 1) : '',
    );
  const rules = [...text.matchAll(RULE)].map(([, names = '', needs = '', inline = '', below = '']) => ({
    names: wordsOf(expand(names)),
    needs: wordsOf(expand(needs)),
    lines: [inline.slice(1), ...below.split('\n').filter((line) => line.startsWith('\t'))],
  }));
  const first =
    variables.get('.DEFAULT_GOAL') ?? rules.flatMap(({ names }) => names).find((name) => !/^\.|%/.test(name));
  const wanted = new Set(targets.length > 0 ? targets : [first]);
  const recipes: string[] = [];
  for (const target of wanted)
    for (const { needs, lines } of rules.filter(({ names }) => names.includes(target ?? ''))) {
      for (const need of needs) wanted.add(need);
      recipes.push(...lines.map((line) => expand(line.replace(/^[\s@+-]+/, ''))).filter(Boolean));
    }
  return recipes;
}
