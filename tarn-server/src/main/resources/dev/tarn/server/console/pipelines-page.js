import { get } from './api.js';
import { lineChart } from './chart.js';
import { html } from './dom.js';
import { clock, count, duration } from './format.js';
import { card, chartWidth, chip, empty, figures, heading, live, note, padded, plainText } from './parts.js';

const EXAMPLE = `# shop.yaml
source: postgres://tarn@db.example.com/shop
create: true

tarn serve --pipeline shop.yaml`;
const AVERAGED_SECONDS = 5;

function history(samples, title, figure, colour, formats) {
  return html('div', null,
    html('h2', null, title),
    lineChart({
      title,
      at: samples.map(({ at }) => at),
      labels: samples.map(({ at }) => clock(at)),
      series: [{ name: title, colour, values: samples.map((sample) => sample[figure]) }],
      width: chartWidth(0.5),
      height: 190,
      ...formats,
    }));
}

function pipelineCard(pipeline) {
  const { name, samples, problem, error_records: errors } = pipeline;
  const recent = samples.slice(-AVERAGED_SECONDS);
  const sources = pipeline.sources.map((source) => (source === '-' ? 'a stream' : source));
  const route = sources.join(', ') + (pipeline.table ? ` → ${pipeline.table}` : '');
  return card({ 'data-key': name },
    [[name, problem ? chip('bad', 'Failing') : chip('good', 'Running')], html('code', { class: 'muted' }, route)],
    html('div', null, problem && padded(note('bad', `${problem}\nTarn keeps trying, and goes on from where it stopped.`))),
    figures(
      ['Rate', count(recent.reduce((sum, { rate }) => sum + rate / recent.length, 0)), 'changes a second'],
      ['Lag', duration(pipeline.lag_seconds)],
      ['Changes applied', count(pipeline.changes)],
      ['Records set aside', errors > 0 ? html('a', { href: '#/errors' }, count(errors)) : '0'],
      ['Restarts', count(pipeline.failures)]),
    samples.length > 1 && html('div', { class: 'padded pair' },
      history(samples, 'Changes a second', 'rate', 0, { describe: count }),
      history(samples, 'Lag', 'lag_seconds', 2, { format: duration, describe: duration })));
}

export const pipelinesPage = () => [
  heading('Pipelines', 'Counts are since the server started. The charts show the last ten minutes.'),
  live(async () => {
    const { pipelines } = await get('pipelines');
    return pipelines.length > 0
      ? pipelines.map(pipelineCard)
      : empty('pipelines', 'No pipelines are running',
        'A pipeline follows a database, a Kafka topic or a folder. Describe it in a file, and name that when the server starts.',
        plainText(EXAMPLE));
  }, 1000),
];
