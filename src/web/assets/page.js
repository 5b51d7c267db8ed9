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
const CONTROLS = 'a[href], button:not([data-dismiss]), input:not([type=hidden]), select';
const focusedRow = () => all('li.row').findIndex((row) => row.contains(document.activeElement));
const focusRow = (index, options) => all('li.row .title')[index]?.focus(options);
const nameOf = (control) => control.getAttribute('aria-label') ?? (control.name || control.textContent);
const formAt = (action) => all('main form').find((form) => form.action === action);

/** The forms that hold something which was typed and not sent. */
const edited = new WeakSet();
on('input', 'input, select, textarea', ({ form }) => form && edited.add(form));

// Forms are sent in place, so that the scroll, the focus and what was typed all outlast them, even when they fail.
on('submit', ':is(.page, .list, .issue, .setup, dialog) form[method=post]', async (form, event) => {
  const { submitter } = event;
  if (submitter?.formMethod === 'dialog') return;
  event.preventDefault();
  const main = document.querySelector('main');
  if (main.ariaBusy) return;
  const action = submitter?.hasAttribute('formaction') ? submitter.formAction : form.action;
  const body = new URLSearchParams(new FormData(form, submitter));
  // Closing a question gives the focus back to the button that raised it.
  form.closest('dialog')?.close();
  const focused = document.activeElement;
  const sent = [form, formAt(form.action)].filter((each) => edited.delete(each));

  main.ariaBusy = 'true';
  form.closest('.row')?.classList.add('changing');
  const [answer] = await Promise.all([
    fetch(action, { method: 'POST', body })
      .then(async (response) => ({ response, page: await parse(response) }))
      .catch(() => ({})),
    // The second half of a double click would hit whatever has taken the button's place.
    pause(DOUBLE_CLICK_MS),
  ]);
  // That half has also taken the focus from the button.
  if (document.activeElement === document.body) focused.focus({ preventScroll: true });
  if (interrupt(answer)) {
    for (const each of sent) edited.add(each);
    wake();
  } else if (new URL(answer.response.url).pathname === location.pathname) replacePage(answer);
  else location.assign(answer.response.url);
});

function wake() {
  document.querySelector('main').ariaBusy = null;
  document.querySelector('.changing')?.classList.remove('changing');
}
addEventListener('pageshow', ({ persisted }) => persisted && wake());

/** Shows why a form did not go through, if so, and leaves the rest of the page alone. */
function interrupt({ response, page }) {
  const question = page?.querySelector('dialog');
  if (question) {
    document.querySelector('dialog')?.remove();
    document.querySelector('.outcome').after(question);
    document.querySelector('.outcome').hidden = true;
    ask(question);
    return true;
  }
  const trouble = troubleOf(response, page);
  if (!trouble) return false;
  const notice = Object.assign(document.createElement('p'), {
    className: 'notice danger',
    textContent: trouble,
  });
  notice.setAttribute('role', 'alert');
  document.querySelector('.messages').replaceChildren(notice);
  document.querySelector('.outcome').hidden = false;
  return true;
}

function troubleOf(response, page) {
  if (!page?.querySelector('main#content'))
    return `The relay did not answer${response ? ` (error ${response.status})` : ''}, so this may not be saved. What you typed is still here. Try again.`;
  if (page.querySelector('.sign-in'))
    return 'Nothing was changed, because you are signed out. Sign in again in another tab, and then try again here.';
  return page.querySelector('.refused, .fault h1 + p')?.textContent;
}

function ask(question) {
  question.removeAttribute('open');
  question.showModal();
}
all('dialog').forEach(ask);

/** A reload shows things as they are by then, and not the last form's news again. Only a new secret outlasts it. */
function setAddress(address) {
  const url = new URL(address);
  if (url.searchParams.has('receipt') && !document.querySelector('.made')) url.searchParams.delete('receipt');
  history.replaceState(null, '', url);
}
setAddress(location.href);

function replacePage({ response, page }) {
  const focused = document.activeElement;
  const [row, place] = [focusedRow(), focused.closest('[id]')?.id];
  const unsent = all('main form').filter((form) => edited.has(form));
  const ticks = all('li.row :checked').filter(({ form }) => unsent.includes(form));

  document.querySelector('main').replaceWith(page.querySelector('main'));
  setAddress(response.url);
  for (const form of unsent) formAt(form.action)?.replaceWith(form);
  for (const box of all('li.row [type=checkbox]'))
    box.checked = ticks.some(({ value }) => value === box.value);

  // The focus goes to a new secret, or stays on its control, or else goes to what has taken that control's place.
  const made = document.querySelector('.made');
  if (made) return made.focus();
  const rows = all('li.row .title');
  const controls = all(`main :is(${CONTROLS})`).filter((control) => control.checkVisibility());
  const target =
    controls.find(
      (control) => control.form?.action === focused.form?.action && nameOf(control) === nameOf(focused),
    ) ??
    rows[Math.min(row, rows.length - 1)] ??
    controls.find(({ form, type }) => type === 'submit' && form.action === focused.form?.action) ??
    controls.find((control) => control.closest('[id]').id === place) ??
    controls[0];
  target?.focus({ preventScroll: true });
}

on('click', '[data-dismiss]', (button) => {
  button.closest('.outcome').hidden = true;
});

// An address has only so much room. A stack trace has its error at one end or the other.
on('submit', '.filters', ({ elements: { query } }) => {
  query.value = query.value.replace(/^(.{990}).{20,}(.{990})$/s, '$1 $2');
});

on('change', '[data-select-all]', ({ checked }) => {
  edited.add(document.forms.chosen);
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
  const typing = event.target.matches('input:not([type=checkbox]), select, textarea');
  if (typing && event.key === 'Escape') event.target.blur();
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
  if (!KEYS[event.key] || !document.querySelector('.filters') || event.target.closest('dialog')) return;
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
