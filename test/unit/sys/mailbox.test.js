import { readFileSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Mailbox } from '../../../src/sys/files/mailbox.ts';
import { publish } from '../../../src/sys/files/publish.ts';
import { createProject } from '../../support/project.js';

const newMailbox = () => new Mailbox(createProject().path('mailbox'));

test('each sender gets its own reply, and the mailbox closes with the work', async () => {
  const mailbox = newMailbox();
  const replies = await mailbox.serve(
    (number) => number * 2,
    () => Promise.all([0, 1, 2].map((number) => mailbox.send(number))),
  );
  expect([replies, mailbox.isOpen()]).toEqual([[0, 2, 4], false]);
});

test('a request that is given up is withdrawn', async () => {
  const mailbox = newMailbox();
  expect(await mailbox.send('stop', () => false)).toBeUndefined();
  const seen = [];
  await mailbox.answerWaiting((request) => seen.push(request));
  expect(seen).toEqual([]);
});

test('when answering fails, the sender stops waiting, and the failure is thrown after the work', async () => {
  const mailbox = newMailbox();
  const replies = [];
  const serving = mailbox.serve(
    () => Promise.reject(new Error('no room')),
    async () => replies.push(await mailbox.send('verify')),
  );
  await expect(serving).rejects.toThrow('no room');
  expect(replies).toEqual([undefined]);
});

test('publishing replaces a link, and not the file that it leads to', () => {
  const project = createProject({ mine: 'precious' });
  symlinkSync(project.path('mine'), project.path('reply'));
  publish(project.path('reply'), 'new');
  expect(['mine', 'reply'].map((name) => readFileSync(project.path(name), 'utf8'))).toEqual(['precious', 'new']);
});
