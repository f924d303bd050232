import truncate from 'cli-truncate';
import stringWidth from 'string-width';
import wrapAnsi from 'wrap-ansi';
import { diffLines } from '../../report/diff-view.ts';
import type { Paint } from '../../report/paint.ts';
import { summaryLines } from '../../report/panel.ts';
import { messageOf } from '../../sys/errors.ts';
import { grouped, oneLine, printable } from '../../sys/text/phrases.ts';
import type { Actions } from './actions.ts';
import { listLines } from './list-view.ts';
import { Pager } from './pager.ts';
import { type Listed, type Row, rowsOf } from './rows.ts';
import type { Screen } from './terminal.ts';

const LOG_BYTES = 128 * 1024;
const LAST_LINE_BYTES = 400;
const MESSAGE_MS = 10_000;

/** A log or a diff that is open. */
interface Reading {
  kind: 'log' | 'diff';
  id: string;
  pager: Pager;
  /** The held patch that is on the screen. */
  shown?: string;
}

interface Question {
  label: string;
  typed: string;
  answer(text: string): void;
}

/** The first of `keys` is the one that the screen names. */
interface Binding {
  keys: string[];
  label: string;
  run(): void;
}

/** How far each key moves, in a list or a text of which `page` lines show. */
function movesBy(key: string, page: number): number | undefined {
  const all = Number.POSITIVE_INFINITY;
  const moves = {
    up: -1,
    k: -1,
    down: 1,
    j: 1,
    pageup: -page,
    pagedown: page,
    ' ': page,
    home: -all,
    g: -all,
    end: all,
    G: all,
  };
  return new Map(Object.entries(moves)).get(key);
}

/** What `attach` shows, and what its keys do. It knows nothing of the terminal. */
export class Panel implements Screen {
  onChange: Screen['onChange'] = () => {};
  onLeave: Screen['onLeave'] = () => {};
  readonly #paint: Paint;
  #run: Listed;
  #actions: Actions;
  #rows: Row[] = [];
  #at = 0;
  #top = 0;
  #height = 1;
  /** Until a key is pressed the cursor stays on the first row, and from then on with its target, or the next held one. */
  #isTouched = false;
  #isLoading = true;
  #filter = '';
  #reading?: Reading;
  #question?: Question;
  #message?: { text: string; until: number };

  constructor(run: Listed, actions: Actions, paint: Paint) {
    this.#run = run;
    this.#actions = actions;
    this.#paint = paint;
  }

  get isTyping(): boolean {
    return this.#question !== undefined;
  }

  /** To be called once the run has been read, and then whenever its targets may stand otherwise. */
  update(run: Listed, actions: Actions): void {
    const before = this.#isTouched ? this.#rows[this.#at] : undefined;
    this.#run = run;
    this.#actions = actions;
    this.#isLoading = false;
    this.#rows = rowsOf(run, this.#filter);
    const same = this.#rows.findIndex(({ target }) => target.id === before?.target.id);
    const wasAnswered = before?.label === 'held' && ['approved', 'rejected'].includes(this.#rows[same]?.label ?? '');
    const nextHeld = wasAnswered ? this.#rows.findIndex(({ label }) => label === 'held') : -1;
    this.#at = nextHeld >= 0 ? nextHeld : Math.max(0, same);
  }

  press(key: string, typed: string): void {
    this.#isTouched = true;
    if (this.#question) {
      this.#type(this.#question, key, typed);
      return;
    }
    this.#message = undefined;
    const by = movesBy(key, this.#height);
    if (by === undefined)
      this.#bindings()
        .find(({ keys }) => keys.includes(key))
        ?.run();
    else if (this.#reading) this.#reading.pager.scroll(by);
    else this.#at = Math.max(0, Math.min(this.#rows.length - 1, this.#at + by));
  }

  lines(columns: number, rows: number): string[] {
    const width = Math.max(1, columns - 1);
    const now = Date.now();
    const message = this.#message;
    const question = this.#question && `${this.#question.label}: ${this.#question.typed}`;
    const head = summaryLines({ state: this.#run.state, now, columns, ended: this.#ended() }, this.#paint);
    const foot = [
      ...(message && now < message.until ? wrapAnsi(message.text, width, { hard: true }).split('\n') : []),
      ...(question ? [this.#paint('dim', 'Enter to go ahead, Esc to leave it')] : this.#keyLines(width)),
    ];
    const typedRows = question ? 1 + Math.floor(stringWidth(question) / columns) : 0;
    this.#height = Math.max(1, rows - head.length - foot.length - typedRows - 1);
    const [title, body] = this.#reading ? this.#text(this.#reading, width) : this.#list(columns);
    const rule = this.#paint('dim', `── ${title} ${'─'.repeat(Math.max(0, width - 4 - stringWidth(title)))}`);
    const lines = [...head, rule, ...body, ...Array<string>(this.#height - body.length).fill(''), ...foot];
    const fitted = lines.slice(Math.min(-1, typedRows - rows)).map((line) => truncate(line, width));
    return question ? [...fitted, question] : fitted;
  }

  #ended(): string | undefined {
    const { isLive, state } = this.#run;
    if (this.#isLoading) return 'Reading the journal…';
    if (state.ending) return `Ended with exit ${state.ending.exit}. ${oneLine(state.ending.reason, 300)}`;
    return isLive ? undefined : 'It was cut short. The same run command carries on.';
  }

  #list(columns: number): [title: string, lines: string[]] {
    const total = this.#rows.length;
    const matching = this.#filter && ` with "${oneLine(this.#filter)}"`;
    if (total === 0) return [`no targets${matching}`, []];
    this.#top = Math.max(0, this.#at - this.#height + 1, Math.min(this.#top, this.#at, total - this.#height));
    const view = {
      state: this.#run.state,
      rows: this.#rows.slice(this.#top, this.#top + this.#height),
      selected: this.#rows[this.#at],
      outputOf: (id: string) => this.#actions.log(id, LAST_LINE_BYTES),
      now: Date.now(),
      columns,
    };
    return [`target ${grouped(this.#at + 1)} of ${grouped(total)}${matching}`, listLines(view, this.#paint)];
  }

  #text({ kind, id, pager }: Reading, width: number): [title: string, lines: string[]] {
    if (kind === 'log') {
      const log = this.#actions.log(id, LOG_BYTES).trimEnd() || 'There is no output.';
      const reason = this.#run.state.targets.get(id)?.reason;
      pager.setLines(printable(reason ? `${log}\n\n${reason}` : log).split('\n'));
    }
    const { lines, top, total } = pager.page(width, this.#height);
    return [`${kind}, lines ${top + 1}-${top + lines.length} of ${grouped(total)}: ${oneLine(id)}`, lines];
  }

  #keyLines(width: number): string[] {
    const hints = [{ keys: ['↑↓'], label: this.#reading ? 'scroll' : 'move' }, ...this.#bindings()];
    // The no-break space keeps a key on one line with its label.
    const text = hints.map(({ keys, label }) => `${this.#paint('bold', keys[0] ?? '')}\u00A0${label}`).join('  ');
    return wrapAnsi(text, width).replaceAll('\u00A0', ' ').split('\n');
  }

  /** The keys that do something now. They are shown from the same list that they are looked up in. */
  #bindings(): Binding[] {
    const row = this.#rows[this.#at];
    const reading = this.#reading;
    const own = row && (!reading || reading.id === row.target.id) ? this.#bindingsFor(row) : [];
    if (reading) return [...own, { keys: ['q', 'escape', 'left'], label: 'back', run: () => this.#read(undefined) }];
    const find = (): void =>
      this.#ask('Show ids with (nothing for all)', (text) => {
        this.#filter = text;
        this.update(this.#run, this.#actions);
      });
    return [
      ...own,
      { keys: ['/'], label: 'find', run: find },
      { keys: ['q'], label: 'leave', run: () => this.onLeave() },
    ];
  }

  #bindingsFor({ label, target: { id, held }, attempt }: Row): Binding[] {
    const actions = this.#actions;
    const reading = this.#reading;
    const shown = reading?.shown;
    const patch = shown ?? held;
    const name = oneLine(id, 30);
    const asking = (question: string, act: (text: string) => string) => (): void =>
      this.#ask(question, (text) => this.#answer(() => act(text)));
    const visit = attempt && actions.visit(attempt.serial);
    const bindings: (Binding | false)[] = [
      visit !== undefined && { keys: ['p'], label: 'pane', run: () => this.onLeave(visit) },
      reading?.kind !== 'log' && {
        keys: ['l'],
        label: 'log',
        run: () => this.#read({ kind: 'log', id, pager: new Pager('end') }),
      },
      { keys: ['d'], label: 'diff', run: () => this.#openDiff(id) },
      label === 'held' && {
        keys: ['a'],
        label: shown ? 'approve' : 'read and approve',
        run: () => (shown ? this.#answer(() => actions.approve(id, shown)) : this.#openDiff(id)),
      },
      (label === 'held' || label === 'approved') &&
        patch !== undefined && {
          keys: ['r'],
          label: 'reject',
          run: asking(`Reject ${name}. What should be different`, (why) => actions.reject(id, patch, why)),
        },
      (label === 'stuck' || label === 'blocked' || label === 'held') && {
        keys: ['s'],
        label: 'reset',
        run: asking(`Reset ${name}. A note, if any`, (why) => actions.reset(id, why)),
      },
      attempt !== undefined && {
        keys: ['c'],
        label: 'cancel',
        run: () => this.#ask(`Cancel the attempt on ${name}`, () => this.#answer(() => actions.cancel(attempt.serial))),
      },
    ];
    return bindings.filter((binding) => binding !== false);
  }

  #read(reading: Reading | undefined): void {
    this.#reading = reading;
  }

  #openDiff(id: string): void {
    const reading: Reading = { kind: 'diff', id, pager: new Pager('start') };
    reading.pager.setLines(['Reading…']);
    this.#read(reading);
    void this.#actions
      .diff(id)
      .then(({ changes, shown }) => {
        const lines = changes.flatMap(({ state, title, patch }) => [
          this.#paint('yellow', `# ${state}: ${oneLine(title)}`),
          ...diffLines(patch, this.#paint),
        ]);
        reading.pager.setLines(lines);
        // Not before it has been drawn, so that keys typed ahead approve nothing.
        this.onChange();
        setImmediate(() => {
          reading.shown = shown;
          this.onChange();
        });
      })
      .catch((error: unknown) => {
        reading.pager.setLines(printable(messageOf(error)).split('\n'));
        this.onChange();
      });
  }

  #ask(label: string, answer: Question['answer']): void {
    this.#question = { label, typed: '', answer };
  }

  #type(question: Question, key: string, typed: string): void {
    question.typed = typed;
    if (key !== 'return' && key !== 'enter' && key !== 'escape') return;
    this.#question = undefined;
    if (key !== 'escape') question.answer(typed.trim());
  }

  /** Whatever goes wrong is said on the screen, and the panel stays. */
  async #answer(act: () => string | Promise<string>): Promise<void> {
    try {
      this.#message = { text: this.#paint('green', oneLine(await act())), until: Date.now() + MESSAGE_MS };
      this.#read(undefined);
    } catch (error) {
      this.#message = { text: this.#paint('red', oneLine(messageOf(error), 400)), until: Number.POSITIVE_INFINITY };
    }
    this.onChange();
  }
}
