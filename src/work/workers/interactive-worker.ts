import { delimiter, join } from 'node:path';
import type { AgentSettings } from '../../spec/agent.ts';
import type { Loop } from '../../spec/loop.ts';
import type { Variables } from '../../sys/processes/environment.ts';
import { writeCommand } from '../../workspace/own-command.ts';
import type { Agent } from '../agents/agent.ts';
import { interfaceOpener } from '../agents/interactive/interfaces.ts';
import { Pane } from '../agents/interactive/pane.ts';
import { requireTmux } from '../agents/interactive/requirements.ts';
import { watchPane } from '../agents/interactive/watch.ts';
import { acceptingSubmit } from '../submit-channel.ts';
import { supervise } from './supervise.ts';
import type { Worker } from './worker.ts';

/** A checkout has `create-loop` on its PATH already. The project may not. */
function withOwnCommand(folder: string): Variables {
  writeCommand(join(folder, 'bin'));
  return { PATH: join(folder, 'bin') + delimiter + process.env.PATH };
}

/** Gives each attempt to the agent's own interface, in a pane that is named by the attempt's serial number. */
export function interactiveWorker(loop: Loop, agent: Agent, settings: AgentSettings, brief: string): Worker {
  requireTmux();
  const open = interfaceOpener(loop, agent, settings, { brief, isInteractive: true });
  return {
    work: (attempt) =>
      supervise(attempt, loop.spec.runtime.timeout, (files, signal) =>
        acceptingSubmit(files.folder, async (isSubmitted) => {
          const { runner, cwd, confinement, key, target } = attempt;
          const { words, env } = open(attempt, files);
          const pane = await Pane.open(runner, words, {
            name: key.slice(key.indexOf('/') + 1),
            title: `${loop.spec.loop_slug}: ${target.id}`,
            role: 'worker',
            agent: agent.name,
            cwd,
            context: files.context,
            confinement,
            env: { ...env, ...(!confinement && withOwnCommand(files.folder)) },
          });
          try {
            return await watchPane(pane, isSubmitted, { ...attempt, signal });
          } finally {
            const screen = await pane.screen({ withHistory: true });
            await pane.close();
            if (screen?.trim())
              attempt.log(
                `${screen
                  .replace(/ +$/gm, '')
                  .replace(/\n{3,}/g, '\n\n')
                  .trim()}\n`,
              );
          }
        }),
      ),
  };
}
