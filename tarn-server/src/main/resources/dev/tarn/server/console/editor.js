// A SQL editor: a see-through text area over a coloured copy of its text.

import { html } from './dom.js';

const KEYWORDS = new Set(
  `add all alter analytical and as asc at between by case cast checkpoint column create cross default
  delete desc describe distinct drop else end except exists explain false filter from full group hash
  having if ilike in inner insert intersect interval into is join key left like limit not null offset
  on optimize or order outer over partition partitioned partitions primary qualify range recommend
  refresh right select sequence set show stored table tables tblproperties then true truncate union
  update upsert use using vacuum values view views when where with`.split(/\s+/));

const TOKEN = /(--.*|\/\*[^]*?(?:\*\/|$))|('[^']*'?|\d+(?:\.\d+)?)|"[^"]*"?|\w+|[^-\/'"\w]+|[^]/g;
const LONGEST_COLOURED = 50000;

export function highlight(text) {
  if (text.length > LONGEST_COLOURED) return [text];
  return [...text.matchAll(TOKEN)].map(([token, comment, literal]) => {
    const kind =
      (comment && 'comment') || (literal && 'literal') || (KEYWORDS.has(token.toLowerCase()) && 'keyword');
    return kind ? html('span', { class: kind }, token) : token;
  });
}

export function createEditor({ text, onChange, onRun }) {
  const copy = html('pre', { 'aria-hidden': 'true' });
  const input = html('textarea', {
    id: 'editor',
    'aria-label': 'SQL',
    placeholder: 'SELECT * FROM sys.tables',
    spellcheck: 'false',
    autocapitalize: 'off',
    oninput: changed,
    onkeydown(event) {
      if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) {
        event.preventDefault();
        onRun();
      } else if (event.key === 'Escape') {
        input.blur();
      }
    },
  });

  function changed() {
    // The last line break gives an empty last line its height.
    copy.replaceChildren(...highlight(input.value), '\n');
    onChange(input.value);
  }

  input.value = text;
  changed();
  return {
    element: html('div', { class: 'editor' }, copy, input),
    /** The selection, or without one everything. */
    chosenText: () => input.value.slice(input.selectionStart, input.selectionEnd).trim() || input.value,
    /** Adds a statement after what is there, and selects it. */
    append(statement) {
      const typed = input.value.trimEnd();
      const before = /--.*$/.test(typed) ? `${typed}\n;` : typed.replace(/([^;])$/, '$1;');
      input.value = before ? `${before}\n\n${statement}` : statement;
      changed();
      input.focus();
      input.setSelectionRange(before ? before.length + 2 : input.value.length, input.value.length);
    },
  };
}
