// A statement's result, as a grid or a chart.

import { Digits } from './api.js';
import { barChart, COLOURS, legend, lineChart } from './chart.js';
import { html } from './dom.js';
import { count, duration, plural } from './format.js';
import { card, chip, icon, note, padded, table } from './parts.js';

const MOST_BARS = 60;

const isNumber = ({ type }) => /^(U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL(\(.*\))?)$/.test(type);
const isTime = ({ type }) => /^(DATE|TIMESTAMP[^[]*)$/.test(type);

function text(value, nested) {
  if (Array.isArray(value)) return `[${value.map((item) => text(item, true)).join(', ')}]`;
  if (value === null) return 'NULL';
  if (typeof value === 'object' && !(value instanceof Digits)) {
    return `{${Object.entries(value).map(([key, item]) => `${key}: ${text(item, true)}`).join(', ')}}`;
  }
  return nested && typeof value === 'string' ? JSON.stringify(value) : String(value);
}

function grid({ columns, rows }) {
  if (rows.length === 0) {
    return padded(html('p', { class: 'muted' }, `No rows. The columns are ${columns.map(({ name }) => name).join(', ')}.`));
  }
  return table('Result',
    columns.map((column, i) => ({
      title: [column.name, html('small', null, column.type)],
      number: isNumber(column),
      cell: (row) => (row[i] === null ? html('span', { class: 'null' }, 'NULL') : text(row[i])),
    })),
    rows, 'grid tall');
}

/** The first column that is not a number is the axis, and a second one splits the series. */
function plan({ columns }) {
  const indexes = columns.map((_, i) => i);
  const others = indexes.filter((i) => !isNumber(columns[i]));
  const axis = others.find((i) => isTime(columns[i])) ?? others[0] ?? (columns.length > 1 ? 0 : -1);
  return {
    axis,
    split: others.find((i) => i !== axis),
    measures: indexes.filter((i) => i !== axis && isNumber(columns[i])),
  };
}

/** One value for each label and series. Null if two rows would share a place. */
function pivot({ columns, rows }, { axis, split }, measure) {
  const places = new Map();
  const series = new Map();
  for (const [number, row] of rows.entries()) {
    const label = axis < 0 ? String(number + 1) : text(row[axis]);
    const name = split === undefined ? columns[measure].name : text(row[split]);
    if (!series.has(name)) series.set(name, new Map());
    if (series.get(name).has(label)) return null;
    series.get(name).set(label, row[measure] === null ? null : Number(row[measure]));
    places.set(label, axis >= 0 && isTime(columns[axis]) ? instant(label) : Number(label));
  }
  const isLine = (axis < 0 || isTime(columns[axis]) || isNumber(columns[axis])) && [...places.values()].every(Number.isFinite);
  const all = [...places.keys()];
  const labels = isLine ? all.sort((a, b) => places.get(a) - places.get(b)) : all.slice(0, MOST_BARS);
  return {
    isLine,
    isPartial: labels.length < places.size || series.size > COLOURS,
    at: labels.map((label) => places.get(label)),
    labels: labels.map((label) => (isLine ? label.replace('T00:00:00', '').replace('T', ' ') : label)),
    series: [...series].slice(0, COLOURS).map(([name, values]) => ({
      name,
      values: labels.map((label) => values.get(label) ?? null),
    })),
  };
}

// A time without a zone is read as UTC, where no hour is skipped or repeated.
const instant = (time) => Date.parse(/T[\d:.]+$/.test(time) ? `${time}Z` : time);

function chart(result, look, width) {
  const roles = plan(result);
  const measure = roles.measures.find((i) => result.columns[i].name === look.measure) ?? roles.measures.at(-1);
  const data = measure !== undefined && result.rows.length > 0 && pivot(result, roles, measure);
  if (!data) {
    return padded(html('p', { class: 'muted' },
      'A chart needs a column of numbers, and one row for each label or time. Try a query with GROUP BY.'));
  }
  const title = result.columns[measure].name;
  return padded(
    html('div', { class: 'row' },
      html('label', { class: 'row grow muted' }, 'Show',
        html('select', { 'data-key': title, onchange: ({ target }) => look.change({ measure: target.value }) },
          roles.measures.map((i) => html('option', { selected: i === measure }, result.columns[i].name)))),
      data.series.length > 1 && legend(data.series)),
    (data.isLine ? lineChart : barChart)({ ...data, title, width, height: 280 }),
    data.isPartial && html('p', { class: 'muted' }, `Only the first ${MOST_BARS} bars and ${COLOURS} series are drawn.`));
}

function origin({ command, views }) {
  if (command !== 'SELECT') return chip('', command);
  return views.length > 0
    ? chip('good', icon('views'), `Answered by ${views.length > 1 ? 'views' : 'view'} ${views.join(', ')}`)
    : chip('', 'No view used');
}

/** `look` has the chosen `form` and `measure`, and a function to `change` them. */
export function resultCard(result, look, width) {
  const time = duration(result.elapsed_ms / 1000);
  const notices = result.notices.length > 0 && padded(result.notices.map((notice) => note('warn', notice)));
  const summary = (words) => html('span', { class: 'muted' }, `${words} in ${time}`);
  if (!result.columns) {
    const what = result.changed_rows === undefined ? 'Done' : `${plural(result.changed_rows, 'row')} changed`;
    return card(null, [[chip('good', icon('done'), result.command), summary(what)]], notices);
  }
  const rows = result.truncated ? `The first ${count(result.row_count)} rows` : plural(result.row_count, 'row');
  const forms = ['Grid', 'Chart'].map((form) =>
    html('button', { class: 'button', 'aria-pressed': String(look.form === form), onclick: () => look.change({ form }) }, form));
  return card(null, [[origin(result), summary(rows)], forms],
    notices,
    look.form === 'Chart' ? chart(result, look, width - 34) : grid(result));
}
