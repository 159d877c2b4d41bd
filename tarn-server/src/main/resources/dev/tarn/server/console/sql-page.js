import { call, get, script } from './api.js';
import { html, redraw } from './dom.js';
import { createEditor } from './editor.js';
import { card, empty, failure, heading, icon, live, padded } from './parts.js';
import { resultCard } from './results.js';

const DRAFT = 'tarn.sql';
const MOST_ROWS = 1000;
const REPEAT_MILLIS = 1000;

// Only the console's own buttons leave a statement here. A link can never make one run.
let handedOver = null;

/** Opens the editor on a statement, which runs at once if it only reads. */
export function openInEditor(statement, { run = false } = {}) {
  handedOver = { statement, run };
  location.hash = '#/sql';
}

export const editorButton = (label, statement, options) =>
  html('button', { class: 'button', onclick: () => openInEditor(statement, options) }, label);

/** The tables and views, each with a query to start from. */
function names(choose) {
  const entry = (iconName, name, statement) =>
    html('button', { class: 'item', 'data-key': name, onclick: () => choose(statement) }, icon(iconName), name);
  const list = (title, entries, none) =>
    card(null, [title],
      entries.length > 0 ? html('div', { class: 'names' }, entries) : padded(html('p', { class: 'muted' }, none)));
  return live(async () => {
    const [{ tables }, { views }] = await Promise.all([get('tables'), get('views')]);
    return [
      list('Tables', tables.map(({ name, sql_name }) => entry('tables', name, `SELECT * FROM ${sql_name} LIMIT 100`)), 'None yet.'),
      list('Views', views.map(({ name, query, sql_name }) => entry('views', name, name.includes('.') ? `SELECT * FROM ${sql_name}` : query)), 'None yet.'),
    ];
  }, 30000);
}

export function sqlPage() {
  const output = html('div', { class: 'stack', id: 'results' });
  const runButton = html('button', { class: 'button primary', id: 'run', onclick: () => run() }, icon('run'), 'Run');
  const stopButton = html('button', { class: 'button danger', hidden: true, onclick: stop }, 'Stop');
  const repeat = html('input', { type: 'checkbox', id: 'repeat', disabled: true, onchange: again });
  const editor = createEditor({
    text: sessionStorage.getItem(DRAFT) ?? '',
    onChange: (text) => sessionStorage.setItem(DRAFT, /password|secret/i.test(text) ? '' : text),
    onRun: () => run(),
  });
  const aside = html('aside', { 'aria-label': 'Tables and views' }, names((statement) => start(statement, true)));
  const look = {
    form: 'Grid',
    change(choice) {
      Object.assign(look, choice);
      show();
    },
  };
  let answer = null;
  let running = null;
  let repeatable = null;
  let timer;

  function show() {
    redraw(output, answer
      ? [answer.results?.map((result) => resultCard(result, look, output.clientWidth)), answer.error && failure(answer.error)]
      : empty('sql', 'Results appear here',
        'Query the tables as usual. When an analytical view can give the same answer faster, Tarn uses it and says so.'));
  }

  async function run(text = editor.chosenText()) {
    if (!text.trim()) return;
    clearTimeout(timer);
    stop();
    const id = (running = crypto.getRandomValues(new Uint32Array(2)).join('-'));
    const slow = setTimeout(() => (stopButton.hidden = false), 300);
    const got = await script(text, { id, max_rows: MOST_ROWS }).catch((error) => ({ error }));
    clearTimeout(slow);
    if (running !== id || !output.isConnected) return;
    running = null;
    stopButton.hidden = true;
    answer = got;
    show();
    // A change must never be repeated by a timer.
    repeatable = !got.error && got.results.every(({ command }) => command === 'SELECT') ? text : null;
    repeat.disabled = !repeatable;
    repeat.checked &&= !repeat.disabled;
    timer = setTimeout(again, REPEAT_MILLIS);
    if (!repeatable) aside.firstChild.update();
  }

  function again() {
    if (repeat.checked && repeatable && !running && output.isConnected) run(repeatable);
  }

  function stop() {
    if (running) call('DELETE', `api/sql/${running}`).catch(() => {});
  }

  function explain() {
    const text = editor.chosenText();
    if (/;\s*\S/.test(text.replace(/'[^']*'|--.*/g, ''))) {
      answer = { error: { message: 'Select the one statement to explain.' } };
      show();
    } else if (text.trim()) {
      run(`EXPLAIN ${text}`);
    }
  }

  function start(statement, runs) {
    editor.append(statement);
    if (runs) run(statement);
  }

  show();
  if (handedOver) {
    const { statement, run: runs } = handedOver;
    handedOver = null;
    setTimeout(() => start(statement, runs));
  }
  return [
    heading('SQL', 'Statements run in order. With text selected, only that runs.'),
    html('div', { class: 'workbench' },
      html('div', { class: 'stack' },
        card(null, null,
          editor.element,
          html('footer', { class: 'row' },
            runButton,
            html('button', { class: 'button', onclick: explain }, 'Explain'),
            stopButton,
            html('span', { class: 'muted grow' }, html('kbd', null, 'Ctrl'), ' ', html('kbd', null, 'Enter')),
            html('label', { class: 'row muted' }, repeat, 'Repeat every second'))),
        output),
      aside),
  ];
}
