// Shows what statements return.

import { card, el, notice, scrolling, table } from './dom.js';

export const MAX_ROWS = 1000;

const cell = (value) => (value == null ? null : el('div', { className: 'cell' }, value));

export const resultTable = ({ columns, rows }, options = {}) => scrolling(table(columns, rows.map((row) => row.map(cell)), { nothing: 'NULL', ...options }));

/** `total` counts the rows that have come. `remark` says why the result is not whole. */
export function resultCard(line, result, total, remark) {
  if (result.columns.length === 0) return notice('good', `Line ${line}: done.`);
  return card(`Line ${line}: ${total} ${total === 1 ? 'row' : 'rows'}${remark ? `, ${remark}` : ''}`, resultTable(result, { empty: remark ? 'No rows so far.' : 'No rows.' }));
}

/** Marks the error's place in the editor, and quotes that line. */
export function mistakeNotice(editor, { message, line, column }) {
  const { before, word, after } = editor.mark({ line, column });
  return el('div', { id: 'mistake', className: 'notice bad', role: 'alert' },
    el('pre', {}, el('span', { className: 'faint' }, `${line}:${column}  `), before, el('mark', {}, word || ' '), after),
    message);
}

/** `lines` are those of a unified diff. */
export const diff = (lines) => el('pre', { className: 'diff wrap' }, ...lines.map((line) => (
  el('div', { className: { '+': 'added', '-': 'removed', '@': 'faint' }[line[0]] ?? '' }, line))));
