// The report reads without this script. It adds the filter, the rows past the first page, and the copy buttons.

const count = (amount) => amount.toLocaleString('en');

function addCopyButton(command) {
  if (command.querySelector('button')) return;
  const button = Object.assign(document.createElement('button'), { type: 'button', textContent: 'Copy' });
  button.ariaLive = 'polite';
  button.addEventListener('click', async () => {
    const code = command.querySelector('code');
    // Selected first, so that it can be copied by hand where the page may not use the clipboard.
    getSelection().selectAllChildren(code);
    await navigator.clipboard.writeText(code.textContent);
    button.textContent = 'Copied';
    setTimeout(() => {
      button.textContent = 'Copy';
    }, 1500);
  });
  command.append(button);
}

function addCopyButtons() {
  document.querySelectorAll('.command').forEach(addCopyButton);
}

/** An accent may be one character or two, and a file system may have chosen otherwise than a keyboard. */
const comparable = (text) => text.normalize('NFC').toLowerCase();

/** The filter lives in the address, so that Back and a reload keep it, and a link can set it. */
function addFilter(list) {
  const [filter, shown, more, others] = ['filter', 'shown', 'more', 'other-rows'].map((id) =>
    document.getElementById(id),
  );
  const [words, status] = filter.children;
  const rows = [...list.children, ...others.content.children];
  const pageSize = Number(list.dataset.pageSize);
  const texts = new Map();
  let matches = rows;

  function textOf(row) {
    if (!texts.has(row)) {
      const parts = [...row.querySelectorAll('summary > code, .gist, .symptom, .said, pre:not(.diff)')];
      texts.set(row, parts.map((part) => comparable(part.textContent)).join('\n'));
    }
    return texts.get(row);
  }

  function showUpTo(amount) {
    list.append(...matches.slice(list.children.length, amount));
    shown.textContent =
      matches.length === 0
        ? 'No target matches.'
        : `Showing ${count(list.children.length)} of ${count(matches.length)}.`;
    more.hidden = list.children.length === matches.length;
    addCopyButtons();
  }

  function show(isWanted) {
    matches = rows.filter(isWanted);
    list.replaceChildren();
    showUpTo(pageSize);
  }

  function showFiltered() {
    const wanted = comparable(words.value.trim());
    show((row) => (!status.value || row.dataset.status === status.value) && (!wanted || textOf(row).includes(wanted)));
  }

  function followAddress() {
    const address = new URLSearchParams(location.hash.slice(1));
    const id = address.get('id');
    const isFilter = location.hash.includes('=');
    // A link to a section leaves the filter as it is.
    if (!isFilter && location.hash) return;
    words.value = id ?? address.get('words') ?? '';
    status.value = address.get('status') ?? '';
    if (id === null) showFiltered();
    else show((row) => row.querySelector('summary > code').textContent === id);
    if (!isFilter) return;
    if (id !== null && matches[0]) matches[0].open = true;
    (matches[0]?.querySelector('summary') ?? words).focus({ preventScroll: true });
    list.closest('section').scrollIntoView();
  }

  filter.addEventListener('input', () => {
    history.replaceState(null, '', `#${new URLSearchParams({ words: words.value, status: status.value })}`);
    showFiltered();
  });
  more.addEventListener('click', () => {
    const next = matches[list.children.length];
    showUpTo(list.children.length + 4 * pageSize);
    next.querySelector('summary').focus();
  });
  addEventListener('hashchange', followAddress);
  // A link to the address that the page already has changes nothing, so it gives no event.
  addEventListener('click', (event) => {
    if (event.target.closest('a')?.href !== location.href || !location.hash.includes('=')) return;
    event.preventDefault();
    followAddress();
  });
  filter.hidden = false;
  showUpTo(pageSize);
  followAddress();
}

/** Paper cannot be unfolded, so what needs a person and the targets that are not resolved are printed in full. */
function unfoldForPrint() {
  const statuses = ['stuck', 'blocked', 'held', 'open', 'waiting'];
  const folded = [...document.querySelectorAll('details:not([open])')].filter(
    (row) => statuses.includes(row.dataset.status) || row.matches('.needs > li > *'),
  );
  const setOpen = (isOpen) => {
    for (const row of folded) row.open = isOpen;
  };
  setOpen(true);
  addEventListener('afterprint', () => setOpen(false), { once: true });
}

const list = document.getElementById('rows');
if (list) addFilter(list);
addCopyButtons();
addEventListener('beforeprint', unfoldForPrint);
