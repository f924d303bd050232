import { describe, expect, it } from 'vitest';
import { runSteps, say } from '../../support/steps.js';

/** Runs a loop over each source, and gives its items or why it failed. */
async function read(sources, files) {
  const steps = sources.map((source) => ({
    try: {
      do: [{ for_each: { in: source, do: [say('$LOOP_VAR_ITEM')] } }, say('--')],
      catch: [say('failed: $LOOP_PREVIOUS'), say('--')],
    },
  }));
  const { out } = await runSteps(steps, files);
  return out
    .map((line) => (line === '--' ? '\n' : `${line} `))
    .join('')
    .split('\n', sources.length)
    .map((items) => items.trimEnd());
}

const readFiles = (files) =>
  read(
    Object.keys(files).map((file) => ({ file })),
    files,
  );
const failed = (cause) => expect.stringMatching(new RegExp(`^failed: .*${cause}`));

describe('sources', () => {
  it('reads lists, ranges and expressions', async () => {
    const items = await read([
      ['a', 1, { b: [true] }],
      [],
      { range: [0, 3] },
      { range: [5, 0, -2] },
      { expr: '[1, 2].map(n, target.id + string(n))' },
      { expr: 'target.id' },
    ]);
    expect(items).toEqual(['a 1 {"b":[true]}', '', '0 1 2', '5 3 1', 'a1 a2', failed('It is "a"')]);
  });

  it("reads a command's output as JSON only if it starts with a JSON list or object", async () => {
    const cases = [
      [{ run: `echo '[{"number": 7}]'; echo '[{"number": 8}]'` }, '{"number":7} {"number":8}'],
      [{ run: 'echo "[true, null, 3]"' }, 'true 3'],
      [{ run: 'echo "[]"' }, ''],
      [{ run: 'true' }, ''],
      [{ run: 'echo "[id].tsx"; echo page.tsx' }, '[id].tsx page.tsx'],
      [{ run: 'echo 007; echo 1.0' }, '007 1.0'],
      [{ run: 'echo "[1]"', format: 'lines' }, '[1]'],
      [{ run: `echo '{"a": {"b": [1]}}'`, select: 'a.b' }, '1'],
      [{ run: String.raw`printf 'a\tb\n1\t\n'`, delimiter: '\t' }, '{"a":"1","b":""}'],
      [{ run: `echo '{"items": [1]}'` }, failed('Use select')],
      [{ run: 'echo "[1]"; echo Done in 2s' }, failed('set format.*Done in 2s')],
      [{ run: 'echo "[1,"', format: 'json' }, failed('cannot be read')],
      [{ run: 'echo "[]"; echo no login >&2; false' }, failed('no login')],
      [{ run: 'seq 100001' }, failed('more than 100,000 items')],
    ];
    expect(await read(cases.map(([source]) => source))).toEqual(cases.map(([, items]) => items));
  });

  it('reads a file by its ending, with a BOM, CRLF and blank lines', async () => {
    const items = await readFiles({
      'a.JSON': '\uFEFF[\r\n"x", 9007199254740993\r\n]\r\n',
      'b.jsonl': '\uFEFF{"n":1}\r\n\r\n[2]',
      'c.ndjson': '"x"\n',
      'd.txt': '\uFEFFone\r\n \r\n[2]\rthree',
      'e.tsv': 'a\tb\tc\r\n\t\t1,5\r\n',
    });
    expect(items).toEqual(['x 9007199254740993', '{"n":1} [2]', 'x', 'one [2] three', '{"a":"","b":"","c":"1,5"}']);
  });

  it('takes a templated name, a format and select, and never an unreadable file for an empty one', async () => {
    const files = { 'a.dat': '{"list": [1]}', 'empty.json': '', 'cut.jsonl': '{"n":1}\n{"n":' };
    const sources = [
      { file: '{{target.id}}.dat', select: 'list' },
      { file: 'a.dat', format: 'jsonl' },
      { file: 'a.dat', select: 'lost' },
      { file: 'missing.txt' },
      { file: 'empty.json' },
      { file: 'cut.jsonl' },
    ];
    expect(await read(sources, files)).toEqual([
      '1',
      '{"list":[1]}',
      failed('Check select'),
      failed('no such file'),
      failed('An empty list is written'),
      failed('cannot be read'),
    ]);
  });
});

describe('CSV as spreadsheets save it', () => {
  it('gives the same rows', async () => {
    const files = {
      'plain.csv': 'id,name\n007,"Ng, Zoë"\n',
      'excel.csv': '\uFEFFid,name\r\n007,"Ng, Zoë"\r\n',
      'mac.csv': 'id,name\r007,"Ng, Zoë"',
      'quoted.csv': '\uFEFF"id","name"\n"007","Ng, Zoë"\n',
      'typed.csv': 'id, name\n007 , "Ng, Zoë"\n',
      'padded.csv': ',,,\n,id , name,\n\n,007,"Ng, Zoë",\n,,,\n',
    };
    expect(await readFiles(files)).toEqual(Array(6).fill('{"id":"007","name":"Ng, Zoë"}'));
  });

  it('keeps quotes and line breaks in a cell, and takes a delimiter', async () => {
    const items = await read([{ file: 'a.csv', delimiter: ';' }], { 'a.csv': 'n;note\n1,5;"say ""hi""\nthen"\n' });
    expect(items).toEqual([String.raw`{"n":"1,5","note":"say \"hi\"\nthen"}`]);
  });

  it('or names the cause', async () => {
    const cases = {
      'semicolons.csv': ['id;name\n1;a\n', 'Set delimiter: ";"'],
      'sep.csv': ['sep=;\nid;name\n1;a\n', '"sep=" line'],
      'title.csv': ['Accounts,\nid,name\n1,a\n', 'remove any title'],
      'note.csv': ['id,name\n1,a\nExported today\n', 'too few values'],
      'twice.csv': ['id,id\n1,2\n', 'two columns named "id"'],
      'open.csv': ['id,name\n1,"a\n', 'Quote Not Closed'],
      'empty.csv': ['', 'is empty'],
      'latin.csv': [Buffer.from('name\nZoë\n', 'latin1'), 'UTF-8'],
      'wide.csv': [Buffer.from('\uFEFFname\na\n', 'utf16le'), 'UTF-8'],
    };
    const files = Object.fromEntries(Object.entries(cases).map(([name, [content]]) => [name, content]));
    expect(await readFiles(files)).toEqual(Object.values(cases).map(([, cause]) => failed(cause)));
  });
});
