import { get, mayWrite, post } from './api.js';
import { html } from './dom.js';
import { ago, count, plural } from './format.js';
import { action, card, chip, dialog, empty, heading, live, note, padded, plainText, toast } from './parts.js';

/** Each record is read by the rules of the pipeline that it came through. */
async function replay(errors, update) {
  let changes = 0;
  let failed = 0;
  try {
    for (const pipeline of new Set(errors.map((error) => error.pipeline))) {
      const ids = errors.filter((error) => error.pipeline === pipeline).map(({ id }) => id);
      const report = await post('errors/replay', { ids, pipeline: pipeline ?? undefined });
      changes += report.changes;
      failed += report.errors;
    }
  } finally {
    await update();
  }
  const applied = `${plural(changes, 'change')} applied.`;
  toast(failed > 0 ? note('warn', `${applied} ${plural(failed, 'record')} failed again.`) : note('good', applied));
}

async function discard(errors, update) {
  const what = plural(errors.length, 'record');
  const warning = html('p', null, 'A discarded record never reaches its table, and cannot be brought back.');
  if (!(await dialog(`Discard ${what}?`, warning, 'Discard'))) return null;
  await post('errors/discard', { ids: errors.map(({ id }) => id) });
  await update();
  return `${what} discarded.`;
}

const errorCard = (error, update) =>
  card({ 'data-key': error.id },
    [
      [
        error.table ?? 'No table',
        chip('bad', error.code),
        html('span', { class: 'muted' }, `${error.source}, line ${count(error.line)} · ${ago(error.recorded_at)}`),
      ],
      mayWrite() && [action('Replay', () => replay([error], update)), action('Discard', () => discard([error], update), 'danger')],
    ],
    padded(html('p', null, error.message), plainText(error.record)));

// The list stays still, so that a click never lands on a record that has just arrived.
export const errorsPage = () =>
  live(async (update) => {
    const { total, errors } = await get('errors');
    dispatchEvent(new Event('errorslisted'));
    const some = errors.length < total;
    return [
      heading('Error records',
        some
          ? `The newest ${count(errors.length)} of ${count(total)} records that ingest set aside.`
          : 'Records that ingest set aside. Fix the cause, such as a column that is too narrow, and replay them.',
        action('Reload', update),
        total > 0 && mayWrite() && action(some ? 'Replay these' : 'Replay all', () => replay(errors, update), 'primary')),
      total > 0
        ? errors.map((error) => errorCard(error, update))
        : empty('done', 'No error records',
          'A record that cannot be applied waits here with the reason, while its pipeline goes on.'),
    ];
  });
