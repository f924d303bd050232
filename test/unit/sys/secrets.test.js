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
  expect(new Secrets({ A_TOKEN: KEY }).addedBy(patch)).toBe(isAdded ? 'A_TOKEN' : undefined);
});

const GITHUB_TOKEN = `ghp_${'a1B2c3'.repeat(6)}`;
const PRIVATE_KEY = ['BEGIN', 'END'].map((word) => `-----${word} PRIVATE KEY-----\n`).join(`${'MIIEvQ+/'.repeat(8)}\n`);

test('wherever a stream is cut, what has the shape of a token or a key is masked', () => {
  const output = Buffer.from(`see ${GITHUB_TOKEN} and\n${PRIVATE_KEY}done`);
  for (let cut = 0; cut <= output.length; cut++) {
    let seen = '';
    const stream = new Secrets({}).stream((chunk) => (seen += chunk));
    stream.write(output.subarray(0, cut));
    stream.write(output.subarray(cut));
    stream.end();
    expect(seen).toBe(`see [secret] and\n${PRIVATE_KEY.replace(/MII.*/, '[secret]')}done`);
  }
});

test.each([
  ['DB_PASSWORD=hunter-22\n', '+hunter-22', 'DB_PASSWORD in .env'],
  ['\uFEFFDB_PASSWORD="hunter-22"\r\n\r\nPORT=1\r\n', '+hunter-22', 'DB_PASSWORD in .env'],
  ['# mail\nexport SMTP_PASS=swordfish\n', '+export SMTP_PASS=swordfish', 'SMTP_PASS in .env'],
  ['SMTP_PASS=swordfish\n', '+a swordfish', undefined],
  ['HOST=db.example.test\n', '+HOST=db.example.test', undefined],
])('with a .env of %j, the patch %j adds %s', (text, patch, name) => {
  const secrets = new Secrets({});
  secrets.declareFile('.env', text);
  expect(secrets.addedBy(patch)).toBe(name);
});

test('sealed data holds no secret, and is whole again in another process', () => {
  const data = { [KEY]: [`a ${encodeURIComponent(KEY)}`, '[secret:A_TOKEN 0] [secret]', 7] };
  const sealed = new Secrets({ A_TOKEN: KEY }).seal(data);
  expect(JSON.stringify(sealed)).not.toContain('dummy');
  expect(new Secrets({ A_TOKEN: KEY }).unseal(sealed)).toEqual(data);
  expect(new Secrets({}).unseal(sealed)).toBeUndefined();
});

test('a token that no variable holds cannot be unsealed', () => {
  const secrets = new Secrets({});
  expect(secrets.seal(GITHUB_TOKEN)).toBe('[secret:unknown]');
  expect(secrets.unseal(secrets.seal(GITHUB_TOKEN))).toBeUndefined();
});
