import { get, mayWrite, sql } from './api.js';
import { barChart, legend } from './chart.js';
import { html } from './dom.js';
import { bytes, count, percent, plural, sentenceCase } from './format.js';
import { action, card, chartWidth, chip, empty, figures, heading, live, padded, sqlText, table } from './parts.js';
import { editorButton } from './sql-page.js';

const EXAMPLE = `CREATE TABLE orders (
  id BIGINT PRIMARY KEY, region STRING, amount DECIMAL(10,2), placed TIMESTAMP)`;
const KINDS = { primary_key: 'Primary key', log: 'Log' };
const MOST_PARTITIONS = 500;

const share = (part, whole) => (whole > 0 ? Math.min(1, part / whole) : 0);

/** Live and deleted rows as a bar, of which `full` rows would fill the width. */
function meter(rows, deleted, full = rows) {
  const segment = (series, size) => html('span', { class: series, style: { width: `${share(size, full) * 100}%` } });
  return html('div', { class: 'share' },
    html('div', { class: 'meter', 'aria-hidden': 'true' },
      segment('series-0', Math.max(0, rows - deleted)), segment('series-1', deleted)),
    html('span', { class: 'number' }, percent(share(deleted, rows))));
}

function totals(parts, keyOf) {
  const groups = new Map();
  for (const part of parts) {
    const name = keyOf(part);
    const group = groups.get(name) ?? { name, rows: 0, deleted: 0 };
    group.rows += part.rows;
    group.deleted += part.deleted;
    groups.set(name, group);
  }
  return [...groups.values()];
}

function list(tables) {
  if (tables.length === 0) {
    return empty('tables', 'No tables yet',
      'Create one with SQL, or let tarn ingest --create make it from a file or a database.',
      sqlText(EXAMPLE), editorButton('Open in the editor', EXAMPLE));
  }
  return card(null, null, table('Tables', [
    { title: 'Table', cell: ({ name }) => html('a', { href: `#/tables/${encodeURIComponent(name)}` }, name) },
    { title: 'Kind', cell: ({ kind, problem }) => (problem ? chip('bad', 'Unreadable') : chip('', KINDS[kind])) },
    { title: 'Storage', cell: ({ storage }) => storage && sentenceCase(storage) },
    { title: 'Rows', number: true, cell: (row) => count(row.row_count) },
    { title: 'Size', number: true, cell: (row) => bytes(row.bytes) },
    { title: 'Files', number: true, cell: (row) => count(row.files) },
    { title: 'Deleted', number: true, cell: (row) => !row.problem && meter(row.stored_rows, row.deleted_rows) },
  ], tables));
}

function buckets(parts, width) {
  const groups = totals(parts, ({ bucket }) => bucket).sort((a, b) => a.name - b.name);
  const series = [
    { name: 'Live rows', values: groups.map(({ rows, deleted }) => Math.max(0, rows - deleted)) },
    { name: 'Deleted rows', values: groups.map(({ deleted }) => deleted) },
  ];
  const labels = groups.map(({ name }) => String(name ?? 'none'));
  return card({ id: 'buckets' }, ['Buckets', legend(series)],
    padded(barChart({ title: 'Rows in each bucket', labels, series, stacked: true, width, height: 260 })));
}

function partitions(parts) {
  const groups = totals(parts, ({ partition }) => partition);
  const largest = groups.reduce((most, { rows }) => Math.max(most, rows), 0);
  const shown = groups.length > MOST_PARTITIONS ? `The last ${MOST_PARTITIONS} of ` : '';
  return card({ id: 'partitions' }, ['Partitions', html('span', { class: 'muted' }, shown + count(groups.length))],
    table('Partitions', [
      { title: 'Partition', cell: ({ name }) => html('code', { class: 'unbroken' }, name || 'none') },
      { title: 'Rows', number: true, cell: ({ rows, deleted }) => count(Math.max(0, rows - deleted)) },
      { title: 'Deleted', number: true, cell: ({ rows, deleted }) => meter(rows, deleted, largest) },
    ], groups.slice(-MOST_PARTITIONS).reverse(), 'short'));
}

function layout({ parts, row_count: rows, storage }) {
  if (parts.length === 0) {
    return empty('tables', 'No files to draw', rows === 0
      ? 'The table has no rows yet.'
      : `Its rows are ${storage === 'KUDU' ? 'in Kudu, or ' : ''}still in the log. Buckets and partitions appear after a checkpoint.`);
  }
  return parts.some(({ partition }) => partition)
    ? html('div', { class: 'pair' }, buckets(parts, chartWidth(0.5)), partitions(parts))
    : buckets(parts, chartWidth());
}

function detail(about, update) {
  const upkeep = (label, done) => action(label, async () => {
    await sql(`${label.toUpperCase()} ${about.sql_name}`);
    await update();
    return done;
  });
  return [
    heading(about.name,
      [html('a', { href: '#/tables' }, 'Tables'), ` · ${KINDS[about.kind]} table on ${sentenceCase(about.storage)}`],
      mayWrite() && upkeep('Checkpoint', 'The logged rows are in data files now.'),
      mayWrite() && upkeep('Optimize', 'The files are rewritten without their deleted rows.'),
      editorButton('Query', `SELECT * FROM ${about.sql_name} LIMIT 100`, { run: true })),
    card(null, null, figures(
      ['Rows', count(about.row_count)],
      ['Size', bytes(about.bytes), `in ${plural(about.files, 'file')}`],
      ['Deleted share', percent(share(about.deleted_rows, about.stored_rows)), 'of rows in files'],
      ['Version', count(about.version)])),
    layout(about),
    html('div', { class: 'pair' },
      card(null, ['Columns'], table('Columns', [
        { title: 'Name', cell: ({ name }) => name },
        { title: 'Type', cell: ({ type }) => html('code', null, type) },
        { title: 'Rule', cell: (column) => (column.primary_key ? chip('good', 'Key') : !column.nullable && chip('', 'Not null')) },
      ], about.columns)),
      card(null, ['Definition'], padded(sqlText(about.definition)))),
  ];
}

export function tablesPage(name) {
  if (name) return live(async (update) => detail(await get(`tables/${encodeURIComponent(name)}`), update), 3000);
  return [
    heading('Tables', 'A deleted or replaced row stays in its file until the table is compacted.'),
    live(async () => list((await get('tables')).tables), 3000),
  ];
}
