import { expect, test } from 'vitest';
import { Secrets } from '../../../src/sys/text/secrets.ts';

const KEY = 'sk-dummy/sk-é-123';

test.each([
  ['ANTHROPIC_API_KEY', KEY, `${KEY} ${encodeURIComponent(KEY)}`, '[secret] [secret]'],
  ['DATABASE_URL', 'postgres://shop:hunter-22@db/shop', 'shop:hunter-22', 'shop:[secret]'],
  ['DEPLOY_KEY', 'first-line\nsecond-line', 'a second-line', 'a [secret]'],
  ['POSTGRES_PASSWORD', 'postgres', 'postgres', 'postgres'],
  ['GOOGLE_APPLICATION_CREDENTIALS', '/etc/key.json', '/etc/key.json', '/etc/key.json'],
  ['MAX_TOKENS', 'dummy-value', 'dummy-value', 'dummy-value'],
])('with %s=%j, %j is stored as %j', (name, value, text, masked) => {
  expect(new Secrets({ [name]: value }).mask({ said: [text] })).toEqual({ said: [masked] });
});

test('a variable that the spec names is masked whatever it looks like', () => {
  const secrets = new Secrets({ WORD: 'postgres' });
  secrets.declare(['WORD', 'UNSET']);
  expect(secrets.mask('a postgres')).toBe('a [secret]');
});

test('wherever a stream is cut, the secret is masked and other bytes are kept', () => {
  const bytesAround = (text) => Buffer.concat([Buffer.from([0xff]), Buffer.from(`sk-${text} sk-d`)]);
  const output = bytesAround(KEY);
  for (let cut = 0; cut <= output.length; cut++) {
    const chunks = [];
    const stream = new Secrets({ A_TOKEN: KEY }).stream((chunk) => chunks.push(chunk));
    stream.write(output.subarray(0, cut));
    stream.write(output.subarray(cut));
    stream.end();
    expect(Buffer.concat(chunks)).toEqual(bytesAround('[secret]'));
  }
});

test.each([
  [`+key = "${KEY}"`, true],
  [`-key='${KEY}'\n+key = "${KEY}"`, false],
  [` key = "${KEY}"\n+other`, false],
])('the patch %j adds a secret: %s', (patch, isAdded) => {
  expect(new Secrets({ A_TOKEN: KEY }).isAddedBy(patch)).toBe(isAdded);
});
