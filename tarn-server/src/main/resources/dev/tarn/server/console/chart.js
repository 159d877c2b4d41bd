// Line and bar charts. A series is a `name` and its `values`, one for each position; null is a gap.

import { html, svg } from './dom.js';
import { compact } from './format.js';

export const COLOURS = 6;

const MARGIN = { top: 10, right: 14, bottom: 24, left: 54 };
const LETTER_WIDTH = 6.5;

const colour = (series, index) => `series-${series.colour ?? index % COLOURS}`;

export const legend = (allSeries) =>
  allSeries.map((series, i) =>
    html('span', { class: 'legend' }, html('i', { class: colour(series, i) }), series.name));

/** Round values that span the given ones and zero. */
function ticks(values) {
  const low = values.reduce((a, b) => Math.min(a, b), 0);
  const high = values.reduce((a, b) => Math.max(a, b), 0) || (low ? 0 : 1);
  const rough = (high - low) / 4;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].find((factor) => factor * unit >= rough) * unit;
  const first = Math.floor(low / step);
  return Array.from({ length: Math.ceil(high / step) - first + 1 }, (_, i) => (first + i) * step);
}

function frame({ title, width, height = 220, format = compact }, values, draw) {
  const levels = ticks(values.filter(Number.isFinite));
  const [left, right, bottom] = [MARGIN.left, width - MARGIN.right, height - MARGIN.bottom];
  const y = (value) =>
    bottom - ((value - levels[0]) / (levels.at(-1) - levels[0])) * (bottom - MARGIN.top);
  return svg('svg', { class: 'chart', viewBox: `0 0 ${width} ${height}`, role: 'img', 'aria-label': title },
    levels.map((level) => [
      svg('line', { class: 'rule', x1: left, x2: right, y1: y(level), y2: y(level) }),
      svg('text', { x: left - 8, y: y(level) + 4, 'text-anchor': 'end' }, format(level)),
    ]),
    draw({ left, right, bottom, y }));
}

/** Labels the positions that there is room for, and tells each one's values under the pointer. */
function positions({ labels, series, width, describe = (value) => value.toLocaleString('en') }, xs, area) {
  const brief = labels.map((label) => (label.length > 22 ? `${label.slice(0, 21)}…` : label));
  const room = Math.max(...brief.map((label) => label.length)) * LETTER_WIDTH + 18;
  let free = room / 2;
  return xs.map((x, i) => {
    const labelled = x >= free && x + room / 2 - 9 <= width;
    if (labelled) free = x + room;
    const from = i > 0 ? (xs[i - 1] + x) / 2 : area.left;
    const to = i < xs.length - 1 ? (x + xs[i + 1]) / 2 : area.right;
    const lines = series
      .filter(({ values }) => Number.isFinite(values[i]))
      .map(({ name, values }) => `${name}: ${describe(values[i])}`);
    return [
      labelled && svg('text', { x, y: area.bottom + 17, 'text-anchor': 'middle' }, brief[i]),
      svg('rect', { class: 'hover', x: from, width: to - from, y: MARGIN.top, height: area.bottom - MARGIN.top },
        svg('title', null, [labels[i], ...lines].join('\n'))),
    ];
  });
}

/** The runs of points between gaps. */
function runs(values, xs, y) {
  const all = [[]];
  values.forEach((value, i) => {
    if (Number.isFinite(value)) all.at(-1).push([xs[i].toFixed(1), y(value).toFixed(1)]);
    else all.push([]);
  });
  return all.filter((run) => run.length > 0);
}

/** `at` gives the positions as ascending numbers. */
export function lineChart(chart) {
  const { at, series } = chart;
  return frame(chart, series.flatMap(({ values }) => values), (area) => {
    const span = at.at(-1) - at[0];
    const xs = at.map((x) => area.left + (span ? (x - at[0]) / span : 0.5) * (area.right - area.left));
    const lines = series.map((one, i) =>
      svg('g', { class: colour(one, i) },
        runs(one.values, xs, area.y).map((run) => [
          series.length === 1 &&
            svg('path', { class: 'area', d: `M${run[0][0]},${area.y(0)}L${run.join('L')}V${area.y(0)}z` }),
          run.length > 1
            ? svg('path', { class: 'line', d: `M${run.join('L')}` })
            : svg('circle', { class: 'mark', cx: run[0][0], cy: run[0][1], r: 2.5 }),
        ])));
    return [svg('g', null, lines), svg('g', null, positions(chart, xs, area))];
  });
}

/** The series stand side by side, or with `stacked` on top of each other. */
export function barChart(chart) {
  const { labels, series, stacked } = chart;
  const base = (s, i) => (stacked ? series.slice(0, s).reduce((sum, { values }) => sum + values[i], 0) : 0);
  const tops = series.flatMap(({ values }, s) => values.map((value, i) => base(s, i) + value));
  return frame(chart, tops, (area) => {
    const slot = (area.right - area.left) / labels.length;
    const xs = labels.map((_, i) => area.left + slot * (i + 0.5));
    const abreast = stacked ? 1 : series.length;
    const width = Math.min((slot * 0.72) / abreast, 72);
    const bars = series.map((one, s) =>
      svg('g', { class: colour(one, s) },
        one.values.map((value, i) => {
          if (!Number.isFinite(value)) return null;
          const [from, to] = [area.y(base(s, i)), area.y(base(s, i) + value)];
          const x = xs[i] + width * ((stacked ? 0 : s) - abreast / 2);
          return svg('rect', { class: 'mark', x, width, y: Math.min(from, to), height: Math.abs(from - to), rx: 1.5 });
        })));
    return [svg('g', null, bars), svg('g', null, positions(chart, xs, area))];
  });
}
