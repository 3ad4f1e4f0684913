// The tab that shows a query's stored checkpoints, and what is in the newest.

import { ask } from './api.js';
import { actions, bytes, card, dateTime, el, fill, hint, scrolling, table } from './dom.js';
import { resultTable } from './results.js';

const ROWS_SHOWN = 100;

const checkpointRow = ([id, at, size, , location, byOperator]) => [
  id, dateTime(at), bytes(Number(size)), Object.entries(JSON.parse(byOperator)).map(([name, part]) => `${name}: ${bytes(part)}`).join('\n'), location,
];

/** Returns a function that takes the query's page as it is now. */
export function stateTab(holder) {
  let sqlName;
  const stored = el('div', { id: 'stored' });
  const rows = el('div', { id: 'state' });
  const condition = el('input', { id: 'condition', placeholder: 'A condition, if you like', ariaLabel: 'WHERE', size: 36, onkeydown: ({ key }) => key === 'Enter' && look() });
  const list = () => fill(stored, async () => scrolling(table(['id', 'at', 'size', 'by operator', 'location'],
    (await ask(`SHOW STREAMING QUERY CHECKPOINTS ${sqlName}`)).rows.map(checkpointRow), { empty: 'The query has no checkpoint.', numeric: ['size'] })));

  function look() {
    const where = condition.value.trim() === '' ? '' : ` WHERE ${condition.value}`;
    list();
    fill(rows, async () => resultTable(await ask(`SHOW STREAMING QUERY STATE ${sqlName}${where}\nLIMIT ${ROWS_SHOWN}`)));
  }

  return (page) => {
    if (sqlName != null) return;
    sqlName = page.summary.sqlName;
    const form = actions(el('span', {}, 'WHERE'), condition, el('button', { id: 'look', className: 'primary', onclick: look }, 'Show state'));
    holder.append(card('Stored checkpoints', stored));
    if (page.mayChange) holder.append(card(`State in the newest checkpoint, up to ${ROWS_SHOWN} rows`, page.state.length === 0 ? hint('The query keeps only its offsets.') : form, rows));
    list();
  };
}
