// The frame around the pages: navigation, the theme and the keyboard.

import { advicePage } from './advice-page.js';
import { get, login, signInWithToken, signOut } from './api.js';
import { html, redraw } from './dom.js';
import { errorsPage } from './errors-page.js';
import { compact } from './format.js';
import { brand, chip, dialog, icon } from './parts.js';
import { pipelinesPage } from './pipelines-page.js';
import { signInPage } from './sign-in-page.js';
import { sqlPage } from './sql-page.js';
import { tablesPage } from './tables-page.js';
import { viewsPage } from './views-page.js';

const PAGES = [
  { id: 'sql', title: 'SQL', key: 's', draw: sqlPage },
  { id: 'tables', title: 'Tables', key: 't', draw: tablesPage },
  { id: 'views', title: 'Views', key: 'v', draw: viewsPage },
  { id: 'advice', title: 'Advice', key: 'a', draw: advicePage },
  { id: 'pipelines', title: 'Pipelines', key: 'p', draw: pipelinesPage },
  { id: 'errors', title: 'Errors', key: 'e', draw: errorsPage },
];
const BADGE_MILLIS = 15000;

const app = document.getElementById('app');
let errorCount = 0;
let lastKey = '';

function place() {
  const [, id, name = ''] = location.hash.split('/');
  const page = PAGES.find((candidate) => candidate.id === id) ?? PAGES[0];
  try {
    return { page, name: decodeURIComponent(name) };
  } catch {
    return { page, name };
  }
}

function switchTheme() {
  const { dataset } = document.documentElement;
  dataset.theme = dataset.theme === 'dark' ? 'light' : 'dark';
  localStorage.setItem('tarn.theme', dataset.theme);
  drawSidebar();
}

function showKeys() {
  const line = (what, ...keys) =>
    html('tr', null, html('td', null, what), html('td', { class: 'number' }, keys.map((key) => [' ', html('kbd', null, key)])));
  dialog('Keyboard', html('table', null,
    line('Run the statements', 'Ctrl', 'Enter'),
    line('Leave the editor', 'Esc'),
    PAGES.map(({ title, key }) => line(`Go to ${title}`, 'g', key)),
    line('Show this list', '?')));
}

function drawSidebar() {
  const sidebar = app.querySelector('.sidebar');
  if (!sidebar || !login()) return;
  const item = (iconName, label, onclick) => html('button', { class: 'item', id: iconName, onclick }, icon(iconName), label);
  redraw(sidebar, [
    brand(),
    html('nav', { 'aria-label': 'Pages' },
      PAGES.map(({ id, title }) =>
        html('a', { class: 'item', href: `#/${id}`, 'aria-current': id === place().page.id && 'page' },
          icon(id), title, id === 'errors' && errorCount > 0 && chip('bad', compact(errorCount))))),
    html('footer', null,
      html('p', null, html('strong', null, login().user), ' ', chip('', login().role)),
      item('theme', document.documentElement.dataset.theme === 'dark' ? 'Light theme' : 'Dark theme', switchTheme),
      item('keys', 'Keyboard', showKeys),
      item('leave', 'Sign out', signOut)),
  ]);
}

async function countErrors() {
  if (login() && !document.hidden) {
    errorCount = await get('errors?limit=0').then(({ total }) => total, () => errorCount);
    drawSidebar();
  }
}

async function show() {
  const token = location.hash.match(/^#token=([\w-]+)$/)?.[1];
  if (token) {
    history.replaceState(null, '', '#/pipelines');
    // A link that has been used leads to the sign-in page.
    await signInWithToken(token).catch(() => {});
  }
  if (!login()) {
    if (!app.querySelector('.sign-in')) {
      document.title = 'Sign in · Tarn';
      app.replaceChildren(signInPage(show));
      app.querySelector('#password').focus();
    }
    return;
  }
  if (!app.querySelector('.shell')) {
    const main = html('main', { tabindex: -1 });
    const skip = html('button', { class: 'button skip', onclick: () => main.focus() }, 'Skip to the page');
    app.replaceChildren(html('div', { class: 'shell' }, skip, html('div', { class: 'sidebar' }), main));
    countErrors();
  }
  const { page, name } = place();
  const main = app.querySelector('main');
  document.title = `${name || page.title} · Tarn`;
  drawSidebar();
  main.replaceChildren(html('div', { class: 'page', 'data-page': page.id }, page.draw(name)));
  (main.querySelector('#editor') ?? main).focus({ preventScroll: true });
  scrollTo(0, 0);
}

addEventListener('keydown', (event) => {
  const typing = event.target.matches('textarea, select, input:not([type=checkbox])');
  if (typing || event.ctrlKey || event.metaKey || event.altKey || !login() || document.querySelector('dialog')) return;
  const page = lastKey === 'g' && PAGES.find(({ key }) => key === event.key);
  lastKey = event.key;
  if (page) location.hash = `#/${page.id}`;
  else if (event.key === '?') showKeys();
  else return;
  event.preventDefault();
});
addEventListener('hashchange', show);
addEventListener('signedout', show);
addEventListener('errorslisted', countErrors);
setInterval(countErrors, BADGE_MILLIS);
show();
