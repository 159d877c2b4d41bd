// Figures for people to read. A missing one is a dash.

const whole = new Intl.NumberFormat('en', { maximumFractionDigits: 0 });
const brief = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });
const orDash = (format) => (value) => (value == null ? '–' : format(value));

export const count = orDash((value) => whole.format(Number(value)));

export const compact = orDash((value) => brief.format(value));

export const plural = (number, noun) => `${count(number)} ${noun}${Number(number) === 1 ? '' : 's'}`;

export const percent = (share) => `${(share * 100).toFixed(share > 0 && share < 0.1 ? 1 : 0)}%`;

export const bytes = orDash((size) => {
  const step = Math.min(4, Math.floor(Math.log2(Math.max(size, 1)) / 10));
  return `${(size / 1024 ** step).toFixed(step ? 1 : 0)} ${['B', 'KB', 'MB', 'GB', 'TB'][step]}`;
});

export const duration = orDash((seconds) => {
  const trimmed = (value) => Number(value.toFixed(value < 10 ? 1 : 0));
  if (seconds === 0) return '0 s';
  if (seconds < 1) return `${trimmed(seconds * 1000)} ms`;
  if (seconds < 120) return `${trimmed(seconds)} s`;
  if (seconds < 7200) return `${trimmed(seconds / 60)} min`;
  return seconds < 172800 ? `${trimmed(seconds / 3600)} h` : `${trimmed(seconds / 86400)} days`;
});

export const ago = orDash((time) => {
  const seconds = Math.round((Date.now() - Date.parse(time)) / 1000);
  return seconds < 1 ? 'just now' : `${duration(seconds)} ago`;
});

export const clock = (millis) => new Date(millis).toLocaleTimeString('en-GB');

export const sentenceCase = (word) => word[0].toUpperCase() + word.slice(1).toLowerCase();

export const sentence = (clause) => `${clause[0].toUpperCase()}${clause.slice(1)}.`;
