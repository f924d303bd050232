import { createPrompt, type KeypressEvent, useEffect, useKeypress, useState } from '@inquirer/core';
import ansi from 'ansi-escapes';
import { onExit } from 'signal-exit';

const MARK_PASTES = '\u001B[?2004h';
const UNMARK_PASTES = '\u001B[?2004l';

/** Something to do on the ordinary screen, after which the panel comes back. */
export type Errand = (signal: AbortSignal) => void | Promise<void>;

export interface Screen {
  /** Whether keys go to a line of text, which is then the screen's last. */
  readonly isTyping: boolean;
  /** Set by the terminal. */
  onChange: () => void;
  onLeave: (errand?: Errand) => void;
  lines(columns: number, rows: number): string[];
  /** `typed` is the line of text, after this key. */
  press(key: string, typed: string): void;
}

/** A printable key by its character, and any other by its name. */
function nameOf({ name, sequence = '' }: KeypressEvent & { sequence?: string }): string {
  return /^[ -~]$/.test(sequence) ? sequence : (name ?? '');
}

const prompt = createPrompt<Errand | undefined, { screen: Screen }>(({ screen }, done) => {
  const [, setFrame] = useState({});
  const [input] = useState({ typed: '', isPasting: false });

  useEffect((readline) => {
    // A held key comes in bursts, and one frame does for all of a burst.
    let pending: NodeJS.Immediate | undefined;
    const redraw = (): void => {
      clearImmediate(pending);
      pending = setImmediate(() => setFrame({}));
    };
    screen.onChange = redraw;
    screen.onLeave = done;
    // The whole process group, since npx or a script may be what the shell waits for.
    readline.on('SIGTSTP', () => done(() => void process.kill(0, 'SIGTSTP')));
    process.stdout.on('resize', redraw);
    return () => {
      clearImmediate(pending);
      screen.onChange = () => {};
      process.stdout.off('resize', redraw);
    };
  }, []);

  useKeypress((event, readline) => {
    const key = nameOf(event);
    const wasTyping = screen.isTyping;
    const endsLine = key === 'return' || key === 'enter';
    // Pasted text is never taken for keys, or an "a" in it could approve a change.
    if (key === 'paste-start' || key === 'paste-end') input.isPasting = key === 'paste-start';
    else if (input.isPasting && endsLine) readline.write(`${input.typed} `);
    if (!endsLine || input.isPasting) input.typed = readline.line;
    if (!input.isPasting || wasTyping) screen.press(input.isPasting ? '' : key, input.typed);
    if (!wasTyping || !screen.isTyping) {
      readline.clearLine(0);
      input.typed = '';
    }
    screen.onChange();
  });

  const lines = screen.lines(process.stdout.columns || 80, process.stdout.rows || 24);
  return ansi.cursorTo(0, 0) + (screen.isTyping ? ansi.cursorShow : ansi.cursorHide) + lines.join('\n');
});

/** Gives `screen` the whole terminal until it leaves, and puts the terminal back however that comes about. */
export async function showFullScreen(screen: Screen, signal: AbortSignal): Promise<Errand | undefined> {
  function restore(): void {
    process.stdout.write(UNMARK_PASTES + ansi.exitAlternativeScreen + ansi.cursorShow);
    if (process.stdin.isRaw) process.stdin.setRawMode(false);
  }
  const forget = onExit(restore);
  process.stdout.write(ansi.enterAlternativeScreen + MARK_PASTES);
  try {
    return await prompt({ screen }, { signal, clearPromptOnDone: true });
  } finally {
    forget();
    restore();
  }
}
