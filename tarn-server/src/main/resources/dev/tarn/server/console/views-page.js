import { get, mayWrite, sql } from './api.js';
import { html } from './dom.js';
import { ago, count, duration, sentenceCase } from './format.js';
import { action, card, chip, disclosure, empty, figures, heading, live, note, padded, sqlText } from './parts.js';
import { editorButton } from './sql-page.js';

const EXAMPLE = `CREATE ANALYTICAL VIEW daily AS
SELECT region, CAST(placed AS DATE) AS day, sum(amount) AS revenue
FROM orders GROUP BY 1, 2`;

const TONES = { FRESH: 'good', STALE: 'warn', INVALID: 'bad', UNUSABLE: '' };

function viewCard(view, update) {
  const { refresh } = view;
  const interval = refresh && (refresh.interval_seconds ? `of ${duration(refresh.interval_seconds)} allowed` : 'refresh is off');
  const trouble = refresh?.problem ?? (view.state === 'INVALID' && `It is invalid, because ${view.detail}.`);
  return card({ 'data-key': view.name },
    [
      [view.name, chip(TONES[view.state], sentenceCase(view.state)), html('span', { class: 'muted' }, `on ${view.base_tables}`)],
      editorButton('Query', `SELECT * FROM ${view.sql_name} LIMIT 100`, { run: true }),
      mayWrite() && action('Refresh', async () => {
        await sql(`REFRESH ANALYTICAL VIEW ${view.sql_name}`);
        await update();
        return `${view.name} is refreshed.`;
      }),
    ],
    html('div', null, trouble && padded(note('bad', trouble))),
    figures(
      ['Lag', duration(view.state === 'FRESH' ? 0 : refresh?.lag_seconds), interval],
      ['Changes behind', count(view.pending_changes)],
      ['Queries answered', count(view.hits)],
      ['Stored rows', count(view.row_count)],
      ['Last refresh', ago(view.last_refresh_at), view.last_refresh_mode?.toLowerCase()]),
    disclosure('Definition',
      sqlText(view.query),
      view.full_refresh_reason && html('p', { class: 'muted' }, `Every refresh is full: ${view.full_refresh_reason}.`)));
}

export const viewsPage = () => [
  heading('Analytical views', 'Queries on the tables stay exact while a view is stale: Tarn corrects it with the latest changes.'),
  live(async (update) => {
    const { views } = await get('views');
    return views.length > 0
      ? views.map((view) => viewCard(view, update))
      : empty('views', 'No analytical views yet',
        'A view keeps the partial results of a query. You go on querying the tables, and get the same answers sooner.',
        sqlText(EXAMPLE),
        html('div', { class: 'row' },
          html('a', { class: 'button primary', href: '#/advice' }, 'See what Tarn recommends'),
          editorButton('Open in the editor', EXAMPLE)));
  }, 1000),
];
