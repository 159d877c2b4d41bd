// What the pages are made of.

import { html, svg, redraw } from './dom.js';
import { highlight } from './editor.js';

const ICONS = {
  sql: 'M5 7l5 5-5 5M13 18h6',
  tables: 'M4 5h16v14H4zM4 10h16M10 10v9',
  views: 'M13 3 5 14h6l-1 7 9-11h-6z',
  advice: 'M9 18h6M10 21h4M9 15c0-2-3-3-3-6a6 6 0 0 1 12 0c0 3-3 4-3 6z',
  pipelines: 'M3 12h4l3-7 4 14 3-7h4',
  errors: 'M12 4 3 20h18zM12 10v4M12 17v.01',
  run: 'M7 5v14l12-7z',
  done: 'M5 13l4 4L19 7',
  theme: 'M20 14A8 8 0 1 1 10 4a6.5 6.5 0 0 0 10 10z',
  keys: 'M3 6h18v12H3zM7 10h.01M12 10h.01M17 10h.01M8 14h8',
  leave: 'M10 4H5v16h5M15 8l4 4-4 4M9 12h10',
};

export const icon = (name) =>
  svg('svg', { class: 'icon', viewBox: '0 0 24 24', 'aria-hidden': 'true' },
    svg('path', { d: ICONS[name] }));

export const brand = () =>
  html('div', { class: 'brand' }, html('img', { src: 'console/icon.svg', alt: '' }), 'Tarn');

export const heading = (title, about, ...actions) =>
  html('header', { class: 'row' },
    html('div', { class: 'grow' },
      html('h1', { tabindex: -1 }, title),
      html('p', { class: 'muted' }, about)),
    actions);

/** A card's head is its title and then whatever stands to the right of it. */
export const card = (attributes, head, ...content) =>
  html('section', { class: 'card', ...attributes },
    head && html('header', { class: 'row' }, html('h2', { class: 'row grow' }, head[0]), head.slice(1)),
    content);

export const padded = (...content) => html('div', { class: 'padded stack' }, content);

export const chip = (tone, ...content) => html('span', { class: `chip ${tone}` }, content);

export const note = (tone, ...content) =>
  html('p', { class: `note ${tone}`, role: tone === 'bad' && 'alert' }, content);

export const failure = (error) =>
  note('bad', error.code && [html('strong', null, error.code), '  '], error.message);

export const sqlText = (text) => html('pre', { class: 'code', tabindex: 0 }, highlight(text));

export const plainText = (text) => html('pre', { class: 'code', tabindex: 0 }, text);

export const disclosure = (title, ...content) =>
  html('details', null, html('summary', null, title), content);

export const empty = (iconName, title, text, ...more) =>
  card(null, null,
    html('div', { class: 'empty' },
      icon(iconName), html('h2', null, title), html('p', null, text), more));

/** Takes a label, a value and perhaps a remark for each figure. */
export const figures = (...entries) =>
  html('dl', { class: 'figures' },
    entries.map(([label, value, remark]) =>
      html('div', null,
        html('dt', null, label),
        html('dd', null, value, remark && [' ', html('small', null, remark)]))));

/** Each column has a `title`, a `cell` function of the row, and `number` to align it right. */
export function table(label, columns, rows, style = '') {
  const align = (column) => ({ class: column.number && 'number' });
  return html('div', { class: `scroll ${style}`, tabindex: 0, role: 'group', 'aria-label': label },
    html('table', null,
      html('thead', null,
        html('tr', null,
          columns.map((column) => html('th', { scope: 'col', ...align(column) }, column.title)))),
      html('tbody', null,
        rows.map((row) =>
          html('tr', { 'data-key': row.name },
            columns.map((column) => html('td', align(column), column.cell(row))))))));
}

export function toast(content) {
  document.getElementById('toasts').append(content);
  setTimeout(() => content.remove(), content.matches('.bad') ? 12000 : 6000);
}

/** A button whose work reports itself: by the text that it returns, or by its failure. */
export const action = (label, work, style = '') =>
  html('button', {
    type: 'button',
    class: `button ${style}`,
    async onclick({ currentTarget: button }) {
      if (button.ariaDisabled) return;
      button.ariaDisabled = 'true';
      try {
        const done = await work();
        if (done) toast(note('good', done));
      } catch (error) {
        toast(failure(error));
      } finally {
        button.ariaDisabled = null;
      }
    },
  }, label);

/** Resolves to whether the button with the given label was chosen. Without one it only informs. */
export function dialog(title, content, confirmLabel) {
  const box = html('dialog', { 'aria-label': title });
  const button = (label, style, value) =>
    html('button', { class: `button ${style}`, onclick: () => box.close(value) }, label);
  box.append(
    html('div', { class: 'stack' },
      html('h2', null, title),
      content,
      html('div', { class: 'row' },
        button(confirmLabel ? 'Cancel' : 'Close', '', ''),
        confirmLabel && button(confirmLabel, 'danger', 'yes'))));
  document.body.append(box);
  box.showModal();
  return new Promise((resolve) => {
    box.onclose = () => {
      box.remove();
      resolve(box.returnValue === 'yes');
    };
  });
}

/**
 * Shows what `draw` resolves to, again after each pause if one is given, until the element leaves
 * the page. The element's `update`, which `draw` is also given, draws it again at once.
 */
export function live(draw, pauseMillis) {
  const problem = html('div', { hidden: true });
  const content = html('div', { class: 'stack' }, html('p', { class: 'muted' }, 'Loading…'));
  const element = html('div', { class: 'stack' }, problem, content);
  let latest = 0;
  async function update() {
    const turn = ++latest;
    try {
      const drawn = await draw(update);
      if (turn === latest) redraw(content, drawn);
      problem.hidden = true;
      element.dataset.loaded = '';
    } catch (error) {
      redraw(problem, failure(error));
      problem.hidden = false;
      if (!('loaded' in element.dataset)) content.replaceChildren();
    }
  }
  async function repeat() {
    if (latest > 0 && !element.isConnected) return;
    if (latest === 0 || !document.hidden) await update();
    if (pauseMillis) setTimeout(repeat, pauseMillis);
  }
  repeat();
  return Object.assign(element, { update });
}

/** About how wide a chart is that takes this share of the page, so that its text keeps its size. */
export function chartWidth(share = 1) {
  const page = Math.min(1400, document.querySelector('main').clientWidth - 56);
  return Math.max(320, (innerWidth > 1050 ? page * share : page) - 40);
}
