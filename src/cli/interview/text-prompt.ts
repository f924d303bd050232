import {
  createPrompt,
  isBackspaceKey,
  isEnterKey,
  type KeypressEvent,
  makeTheme,
  useEffect,
  useKeypress,
  usePrefix,
  useRef,
  useState,
} from '@inquirer/core';
import { indent, printable } from '../../sys/text/phrases.ts';
import { textPrinter } from '../output.ts';
import { fitToTerminal } from '../wrapping.ts';

export interface TextQuestion {
  message: string;
  /** Shown under the question until it is answered. */
  hint?: string;
  /** Text to start from, ready to edit. */
  initial?: string;
  /** The answer if the user only presses Enter. */
  fallback?: string;
  /** What to show for an empty answer, when a default will be used. */
  emptyMeans?: string;
  /** Returns an error if the answer is invalid. */
  validate?(answer: string): string | undefined;
  /** Returns a warning if the answer looks unwise. A second Enter keeps the answer. */
  warning?(answer: string): string | undefined;
}

type AskText = (question: TextQuestion) => Promise<string>;

const BRACKETED_PASTE = { on: '\x1b[?2004h', off: '\x1b[?2004l' };
/** Without bracketed paste, a line break counts as pasted if more input follows within this time. */
const PASTE_GAP_MS = 40;
const VISIBLE_LINES = 10;

/** A text prompt that takes a paste of several lines as one answer. Alt-Enter, or `\` then Enter, adds a line. */
export const askText: AskText = createPrompt<string, TextQuestion>((question, done) => {
  const { paint, stream } = textPrinter();
  const theme = makeTheme();
  const [lines, setLines] = useState((question.initial ?? '').split('\n'));
  const [remark, setRemark] = useState('');
  const [answer, setAnswer] = useState<string>();
  const status = answer === undefined ? 'idle' : 'done';
  const prefix = usePrefix({ status, theme });
  // Keys in a paste arrive faster than the screen should be drawn, so the text lives outside the state.
  const input = useRef({
    above: lines.slice(0, -1),
    line: lines.at(-1) ?? '',
    isPasting: false,
    lastKey: '',
    warnedAbout: undefined as string | undefined,
    submission: undefined as NodeJS.Timeout | undefined,
  }).current;

  useEffect((readline) => {
    stream.write(BRACKETED_PASTE.on);
    readline.write(input.line);
    setLines([...input.above, input.line]);
    return () => {
      clearTimeout(input.submission);
      stream.write(BRACKETED_PASTE.off);
    };
  }, []);

  useKeypress((key: KeypressEvent & { meta?: boolean }, readline) => {
    const reopenLastLine = (): void => {
      input.line = input.above.pop() ?? '';
      readline.write(input.line);
    };
    const submit = (): void => {
      const text = input.above.join('\n').trim() || (question.fallback ?? '');
      const refusal = question.validate?.(text);
      const warning = refusal || !text || text === input.warnedAbout ? undefined : question.warning?.(text);
      if (!refusal && !warning) {
        setAnswer(text);
        done(text);
        return;
      }
      if (warning) input.warnedAbout = text;
      reopenLastLine();
      setLines([...input.above, input.line]);
      setRemark(
        warning
          ? paint('yellow', `${printable(warning)}\nEdit it, or press Enter again to keep it.`)
          : paint('red', printable(refusal ?? '')),
      );
    };

    const endsCrlf = key.name === 'enter' && input.lastKey === 'return';
    input.lastKey = endsCrlf ? '' : key.name;
    if (endsCrlf) return;
    clearTimeout(input.submission);

    if (key.name === 'paste-start' || key.name === 'paste-end') {
      input.isPasting = key.name === 'paste-start';
    } else if (isEnterKey(key)) {
      const continues = input.isPasting || key.meta || input.line.endsWith('\\');
      input.above.push(input.line);
      input.line = '';
      readline.clearLine(0);
      if (!continues) {
        input.submission = setTimeout(submit, PASTE_GAP_MS);
        return;
      }
    } else if (isBackspaceKey(key) && input.line === '') {
      reopenLastLine();
    } else {
      input.line = readline.line;
    }
    if (input.isPasting) return;
    setLines([...input.above, input.line]);
    setRemark('');
  });

  const title = `${prefix} ${theme.style.message(question.message, status)}`;
  if (answer !== undefined) {
    const taken = answer || question.emptyMeans;
    if (!taken) return `${title} ${paint('dim', '-')}`;
    const shown = printable(taken);
    const fitsBeside = !fitToTerminal(`${title} ${shown}`).includes('\n');
    return fitsBeside
      ? `${title} ${theme.style.answer(shown)}`
      : `${title}\n${indent(theme.style.answer(fitToTerminal(shown, 2)))}`;
  }
  const notes = [question.hint, question.fallback && `Enter takes: ${question.fallback}`].filter(Boolean).join('\n');
  const typed = lines
    .slice(-VISIBLE_LINES)
    .map((line) => `${paint('cyan', '>')} ${printable(line).replaceAll('\t', ' ')}`);
  return [
    [title, ...(notes ? [paint('dim', indent(fitToTerminal(printable(notes), 2)))] : []), ...typed].join('\n'),
    indent(fitToTerminal(remark, 2)),
  ];
});
