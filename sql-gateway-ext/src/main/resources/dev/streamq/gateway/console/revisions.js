// The tab that shows what each revision of a query changed.

import { ask, post } from './api.js';
import { actions, card, dateTime, el, fill, hint } from './dom.js';
import { diff } from './results.js';
import { openInEditor } from './sql.js';

const AT_ONCE = 5;

/** Returns a function that takes the query's page as it is now. */
export function revisionsTab(holder) {
  let newest;

  async function cards({ summary, mayChange, revision }, last) {
    const numbers = Array.from({ length: Math.min(last, AT_ONCE + 1) }, (_, i) => last - i);
    const texts = await Promise.all(numbers.map(async (number) => (await ask(`SHOW CREATE STREAMING QUERY ${summary.sqlName} REVISION ${number}`)).rows[0]));
    const shown = await Promise.all(texts.slice(0, AT_ONCE).map(async ([text, number, at], i) => {
      const lines = texts[i + 1] && await post('diff', { before: texts[i + 1][0], after: text });
      const changes = lines?.length === 0 ? hint('The same text as the revision before.') : lines && diff(lines);
      const restore = el('button', { className: 'link', onclick: () => openInEditor(`EXPLAIN ${text.replace(/^CREATE/, 'CREATE OR REPLACE')}`) }, 'See what going back to it would do');
      return card(`Revision ${number}, ${dateTime(at)}`, changes ?? el('pre', { className: 'wrap' }, text), mayChange && Number(number) < revision ? hint(restore) : null);
    }));
    const older = el('div', { className: 'stack' });
    older.append(actions(el('button', { onclick: () => fill(older, () => cards({ summary, mayChange, revision }, last - AT_ONCE)) }, 'Older revisions')));
    return [...shown, last > AT_ONCE ? older : null];
  }

  return (page) => {
    if (page.revision !== newest) fill(holder, () => cards(page, page.revision));
    newest = page.revision;
  };
}
