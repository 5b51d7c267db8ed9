// Conveniences only: every page works without this.
const all = (selector) => [...document.querySelectorAll(selector)];

document.documentElement.classList.add('scripted');

for (const button of all('[data-copy]')) {
  const label = button.querySelector('span');
  const block = button.closest('figure').querySelector('pre');
  button.hidden = false;
  button.addEventListener('click', async () => {
    try {
      await navigator.clipboard.writeText(button.dataset.copy || block.textContent);
      label.textContent = 'Copied';
    } catch {
      // Browsers keep the clipboard from pages on plain http.
      getSelection().selectAllChildren(block);
      label.textContent = 'Selected';
    }
    setTimeout(() => label.replaceChildren('Copy'), 2000);
  });
}

// From the keyboard a choice waits for Apply, or each arrow key would load a page.
let pointing = false;
addEventListener('pointerdown', () => {
  pointing = true;
});
for (const select of all('.filters select')) {
  select.addEventListener('change', () => pointing && select.form.requestSubmit());
}

function move(step) {
  const rows = all('li.row');
  const current = rows.findIndex((row) => row.contains(document.activeElement));
  rows[Math.max(0, current + step)]?.querySelector('.title').focus();
}

const KEYS = {
  '/': () => document.querySelector('[type=search]').select(),
  j: () => move(1),
  k: () => move(-1),
};

addEventListener('keydown', (event) => {
  pointing = false;
  const typing = event.target.matches('input, select');
  if (typing && event.key === 'Escape') event.target.blur();
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
  if (!KEYS[event.key] || !document.querySelector('.list')) return;
  event.preventDefault();
  KEYS[event.key]();
});
