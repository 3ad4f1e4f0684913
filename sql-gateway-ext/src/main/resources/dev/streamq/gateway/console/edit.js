// The tab on which a query is changed. Nothing is applied that has not been reviewed.

import { ask, post } from './api.js';
import { actions, card, el, hint, notice } from './dom.js';
import { createEditor } from './editor.js';
import { diff, mistakeNotice } from './results.js';

const EXPLAIN = 'EXPLAIN\n';
const TONES = { UNCHANGED: 'calm', KEEP_STATE: 'good', NEEDS_FORCE: 'bad' };

/** Returns a function that takes the query's page as it is now. */
export function editTab(holder, signal, name) {
  const draft = `streamq.draft.${name}`;
  let current;
  let reviewed;
  const start = () => `ALTER STREAMING QUERY ${current.summary.sqlName} `;
  const original = () => `${start()}AS\n${current.body}`;
  const review = el('div', { id: 'review', className: 'stack' });
  const reviewButton = el('button', { id: 'explain', className: 'primary', onclick: explain }, 'Review');
  const editor = createEditor({
    id: 'body',
    label: 'The change',
    run: explain,
    changed() {
      review.replaceChildren();
      if (editor.text() === original()) sessionStorage.removeItem(draft);
      else sessionStorage.setItem(draft, editor.text());
    },
  });
  signal.addEventListener('abort', editor.destroy);

  async function explain() {
    const text = editor.text();
    if (!text.startsWith(start()) && !text.startsWith(`${start().trim()}\n`)) {
      review.replaceChildren(notice('bad', `The text must start with ${start()}`));
      return;
    }
    const { revision } = current;
    review.replaceChildren(hint('Asking what the change would do…'));
    let parts;
    try {
      const [{ rows: [[verdict, reason]] }, lines] = await Promise.all([ask(EXPLAIN + text), post('diff', { before: original(), after: text })]);
      parts = () => [
        el('p', { id: 'verdict', className: `notice ${TONES[verdict] ?? 'warn'}` }, el('strong', {}, verdict), ' ', reason),
        card(`Against revision ${revision}`, lines.length === 0 ? hint('The text is the same.') : diff(lines)),
        actions(el('button', { id: 'apply', className: verdict === 'NEEDS_FORCE' ? 'danger' : 'primary', onclick: apply }, 'Apply')),
      ];
    } catch (failure) {
      parts = () => [failure.line > 1
        ? mistakeNotice(editor, { ...failure, line: failure.line - 1, message: failure.message.replace(/\bline (\d+)/gi, (_, line) => `line ${line - 1}`) })
        : notice('bad', failure.message)];
    }
    if (editor.text() === text) {
      reviewed = revision;
      review.replaceChildren(...parts());
    }
  }

  async function apply() {
    if (current.revision !== reviewed) {
      review.replaceChildren(notice('warn', `The query has since got revision ${current.revision}. Review the change again.`));
      return;
    }
    review.replaceChildren(hint('Applying…'));
    try {
      await ask(editor.text());
      sessionStorage.removeItem(draft);
      review.replaceChildren(notice('good', 'The change has been applied.'));
    } catch (failure) {
      review.replaceChildren(notice('bad', failure.message));
    }
  }

  holder.append(
    editor.element,
    actions(reviewButton, el('button', { onclick: () => editor.replace(original()) }, 'Discard edits'),
      el('span', { className: 'faint wrap' }, 'To change options too, add SET (option = value) before AS.')),
    review);
  return (page) => {
    const first = current == null;
    current = page;
    if (first) editor.start(sessionStorage.getItem(draft) ?? original());
  };
}
