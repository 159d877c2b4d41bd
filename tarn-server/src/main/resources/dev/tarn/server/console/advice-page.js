import { mayWrite, sql } from './api.js';
import { html } from './dom.js';
import { count, duration, plural, sentence } from './format.js';
import { action, card, chip, dialog, disclosure, empty, figures, heading, live, padded, sqlText } from './parts.js';

function adviceCard(advice, update) {
  const creates = advice.action === 'create';
  async function apply() {
    const warning = html('p', null, 'Its stored rows are removed. The tables that it reads do not change.');
    if (!creates && !(await dialog(`Drop ${advice.name}?`, warning, 'Drop'))) return null;
    await sql(advice.statement);
    await update();
    return creates ? `${advice.name} is created, and the server is filling it.` : `${advice.name} is dropped.`;
  }
  return card({ 'data-key': advice.statement },
    [
      [advice.name, creates ? chip('good', 'New view') : chip('warn', 'Unused')],
      mayWrite() && (creates ? action('Create', apply, 'primary') : action('Drop', apply, 'danger')),
    ],
    creates && figures(
      ['Would have answered', count(advice.query_count), advice.query_count === 1 ? 'query' : 'queries'],
      ['Would have saved', duration(advice.estimated_saving_ms / 1000), 'estimated'],
      ['Size', count(advice.estimated_rows), 'rows, estimated']),
    padded(advice.reason && html('p', { class: 'muted' }, sentence(advice.reason)), sqlText(advice.statement)),
    advice.queries?.length > 0 &&
      disclosure(`For ${plural(advice.queries.length, 'statement')}`, advice.queries.map(sqlText)));
}

export const advicePage = () => [
  heading('Advice', 'Views that would speed up the queries run so far, and views that nothing uses.'),
  live(async (update) => {
    const advice = await sql('RECOMMEND ANALYTICAL VIEWS');
    return advice.length > 0
      ? advice.map((one) => adviceCard(one, update))
      : empty('advice', 'Nothing to recommend',
        'Advice comes from queries that aggregate a large table and that no view answers. Run some, or open a dashboard, and look again.',
        action('Look again', update));
  }),
];
