// Conveniences only: every page works without this.
const all = (selector) => [...document.querySelectorAll(selector)];
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const parse = async (response) => new DOMParser().parseFromString(await response.text(), 'text/html');

/** Listens on the document, so that it goes on working when a part of the page is replaced. */
function on(type, selector, listener) {
  document.addEventListener(type, (event) => {
    const target = event.target.closest?.(selector);
    if (target) listener(target, event);
  });
}

document.documentElement.classList.add('scripted');

on('click', '[data-copy]', async (button) => {
  const label = button.querySelector('span');
  const block = button.closest('figure').querySelector('pre');
  const text = button.dataset.copy || block.textContent;
  try {
    await navigator.clipboard.writeText(text);
    label.textContent = 'Copied';
  } catch {
    // On plain http only a selection can be copied, so the block has to hold the exact text.
    if (block.textContent !== text) block.textContent = text;
    getSelection().selectAllChildren(block);
    label.textContent = document.execCommand('copy') ? 'Copied' : 'Selected';
  }
  await pause(2000);
  label.textContent = 'Copy';
});

// From the keyboard a choice waits for Apply, or each arrow key would load a page.
let pointing = false;
addEventListener('pointerdown', () => {
  pointing = true;
});
on('change', '.filters select', ({ form, name }) => {
  if (name === 'project' && form.elements.release) form.elements.release.value = '';
  if (pointing) form.requestSubmit();
});
// Back shows the page as it was left, with the choice that led away from it.
addEventListener('pageshow', ({ persisted }) => persisted && document.querySelector('.filters')?.reset());

const DOUBLE_CLICK_MS = 500;
const focusedRow = () => all('li.row').findIndex((row) => row.contains(document.activeElement));
const focusRow = (index, options) => all('li.row .title')[index]?.focus(options);

// The list changes in place, to keep its scroll. It waits out a double click first, or that would hit the next row.
on('submit', '.list form[method=post]', async (form, event) => {
  // Merging leads to another page.
  if (event.submitter?.hasAttribute('formaction')) return;
  event.preventDefault();
  const list = form.closest('.list');
  if (list.ariaBusy) return;
  list.ariaBusy = 'true';
  form.closest('.row')?.classList.add('changing');
  const row = focusedRow();
  try {
    const body = new URLSearchParams(new FormData(form, event.submitter));
    const [response] = await Promise.all([
      fetch(form.action, { method: 'POST', body }),
      pause(DOUBLE_CLICK_MS),
    ]);
    document.querySelector('main').replaceWith((await parse(response)).querySelector('main'));
    if (response.redirected) history.replaceState(null, '', response.url);
    if (!pointing) focusRow(row, { preventScroll: true });
  } catch {
    // The browser's own page then says that the relay cannot be reached.
    location.reload();
  }
});

on('change', '[data-select-all]', ({ checked }) => {
  for (const box of all('li.row [type=checkbox]')) box.checked = checked;
});

const KEYS = {
  '/': () => document.querySelector('[type=search]').select(),
  j: () => focusRow(focusedRow() + 1),
  k: () => focusRow(Math.max(0, focusedRow() - 1)),
  x: () => all('li.row [type=checkbox]')[focusedRow()]?.click(),
};

addEventListener('keydown', (event) => {
  pointing = false;
  const typing = event.target.matches('input:not([type=checkbox]), select');
  if (typing && event.key === 'Escape') event.target.blur();
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
  if (!KEYS[event.key] || !document.querySelector('.filters')) return;
  event.preventDefault();
  KEYS[event.key]();
});

const WATCH_MS = 2000;

async function watchForFirstError() {
  const waiting = document.querySelector('[data-watch]');
  while (waiting?.isConnected) {
    await pause(WATCH_MS);
    if (document.hidden) continue;
    const page = await fetch(waiting.dataset.watch).then(parse, () => null);
    const news = page?.querySelector('#arrival > .notice');
    if (news) waiting.replaceWith(news);
  }
}

watchForFirstError();
