import { expect, test } from 'vitest';
import { LandingQueue } from '../../../src/judge/queue/queue.ts';

const turns = async (amount) => {
  for (let turn = 0; turn < amount; turn++) await new Promise((resolve) => setTimeout(resolve));
};

function recordingQueue() {
  const stacks = [];
  const queue = new LandingQueue(async (items) => {
    stacks.push(items);
    return new Map(items.map((item) => [item, 'landed']));
  });
  return { queue, stacks };
}

test('changes that follow a stack closely share the next one, though the gates are free', async () => {
  const { queue, stacks } = recordingQueue();
  await queue.submit('a');
  const second = queue.submit('b');
  await turns(3);
  await Promise.all([second, queue.submit('c')]);
  expect(stacks).toEqual([['a'], ['b', 'c']]);
});

test('a change that something waits for does not wait for others', async () => {
  const { queue, stacks } = recordingQueue();
  await queue.submit('a');
  const second = queue.submit('b');
  queue.hurry();
  await turns(3);
  await Promise.all([second, queue.submit('c')]);
  expect(stacks).toEqual([['a'], ['b'], ['c']]);
});
