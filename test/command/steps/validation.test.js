import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { HEAD, marked } from '../../support/marked-steps.js';
import { createProject } from '../../support/project.js';

const SPEC = 'loops/todo.loop.yaml';

/** Each `#!` comment is what must be reported for its line. */
const MISTAKES = `
    - run: touch ran
      save: tests
    - while:
        max: 3
        if: last.value = 1          #! is not valid CEL
        do: [{ run: a }]
    - for_each:
        in:
          expr: vars.test           #! names "test", which is unknown here. Did you mean "tests"?
        do:
          - run: b
            on_fail: nowhere        #! jumps to "nowhere", and no step in the same list has that id
    - repeat_until:                 #! max: is missing
        if: last.ok
        do: [{ run: c }]
    - repeat:
        do: [{ run: d }]
        count: 10001                #! must be at most 10000
    - repeat:
        count: 2
        do: [{ run: e }]
        paralel: 2                  #! Did you mean "parallel"?
`;

const DOUBTS = `
    - { while: { if: true, max: 1, do: [{ run: a }] } }                #! is always true
    - { while: { if: last.ok || 1 < 2, max: 1, do: [{ run: a }] } }    #! is always true
    - { repeat_until: { if: 1 > 2, max: 1, do: [{ run: a }] } }        #! is always false
    - { while: { if: last.ok, max: 1, do: [{ run: a }] } }
    - { for_each: { in: { range: [3, 0] }, do: [{ run: a }] } }        #! is empty
    - { run: "echo {{vars.name}}" }                                    #! Write "$LOOP_VAR_NAME"
    - { run: "echo a", save: myFile }
    - { run: "echo $LOOP_VAR_MYFIEL" }                                 #! Did you mean "LOOP_VAR_MYFILE"?
    - { check: "echo \${LOOP_VAR_myFile}" }                            #! Did you mean "LOOP_VAR_MYFILE"?
    - { for_each: { in: { run: ls $LOOP_VAR_ITEM }, do: [{ run: echo $LOOP_VAR_ITEM }] } }  #! no earlier step or loop sets
    - { run: "echo $LOOP_VAR_MYFILE $LOOP_VAR_MYFILE_FILE \${LOOP_VAR_LATER:-}" }
    - { run: "docker inspect --format '{{.Id}}' a" }
`;

const reported = (stderr) =>
  [...stderr.matchAll(/(?:\.yaml:|\.json:|line )(\d+): (runtime\.steps.*)/g)]
    .map(([, line, message]) => [Number(line), message])
    .sort(([a], [b]) => a - b);

describe.each([
  ['validate', (file) => ['validate', file]],
  ['generating', (file) => ['--answers', file, '--out', 'made']],
  ['run', (file) => ['run', file]],
])('%s', (_, commandFor) => {
  async function refusalOf(file, text) {
    const project = createProject({ [file]: text, 'todo/a': '' });
    const { exitCode, stderr } = await project.cli(commandFor(file));
    expect(exitCode).toBe(2);
    expect(['ran', 'made', '.loop'].filter(project.exists)).toEqual([]);
    return reported(stderr);
  }

  it('reports every mistake in YAML at its line, with a BOM and CRLF too', async () => {
    const text = HEAD + MISTAKES;
    expect(await refusalOf(SPEC, `\uFEFF${text.replaceAll('\n', '\r\n')}`)).toEqual(marked(text));
  });

  it('reports every mistake in JSON at its line', async () => {
    const text = JSON.stringify(parse(HEAD + MISTAKES), null, '\t');
    const lineOf = (words) => text.split('\n').findIndex((line) => line.includes(words)) + 1;
    const lines = ['last.value = 1', '"expr"', '"on_fail"', '"repeat_until"', '10001', '"paralel"'].map(lineOf);
    const expected = marked(MISTAKES).map(([, message], index) => [lines[index], message]);
    expect(await refusalOf('loops/todo.json', text)).toEqual(expected);
  });

  it('warns, with lines, and goes on', async () => {
    const { exitCode, stderr } = await createProject({ [SPEC]: HEAD + DOUBTS, 'todo/.keep': '' }).cli(commandFor(SPEC));
    expect(reported(stderr)).toEqual(marked(HEAD + DOUBTS));
    expect(exitCode).toBe(0);
  });
});
