// The list of queries.

import { follow } from './api.js';
import { address, ago, badge, count, el, rate, replayBar, show, table, title } from './dom.js';

const COLUMNS = ['Query', 'Status', 'Reads', 'Lag', 'Checkpoint', 'Restarts'];

/** Once the query runs again, its last error is history, and only its own page shows it. */
function remarks(query) {
  const error = query.status === 'RUNNING' ? null : query.lastError;
  return [[error, 'bad'], [query.note, 'warn']]
    .filter(([text]) => text != null)
    .map(([text, kind]) => el('div', { className: `remark ${kind}`, title: text }, text));
}

const row = (query) => [
  el('div', {}, el('a', { href: address('query', { name: query.name }) }, query.name), ...remarks(query), replayBar(query.replay)),
  badge(query.status),
  rate(query.read),
  count(query.lag),
  ago(query.checkpointAgeMillis),
  count(query.restarts),
];

export function listPage(main, signal) {
  const list = el('section', { id: 'queries', className: 'card scroll' });
  main.replaceChildren(title('Streaming queries'), list);
  const empty = el('span', {}, 'There are no queries yet. ', el('a', { href: '#/topics' }, 'Start one from a topic'), ', or ', el('a', { href: '#/sql' }, 'write one'), '.');
  follow('queries', signal, (queries) => {
    const fresh = table(COLUMNS, queries.map(row), { empty: empty.cloneNode(true), numeric: COLUMNS.slice(2) });
    const cells = list.querySelectorAll('td');
    const freshCells = fresh.querySelectorAll('td');
    // Cell by cell where possible: a link that is replaced during a click loses that click.
    if (cells.length > 0 && cells.length === freshCells.length) cells.forEach((cell, i) => show(cell, ...freshCells[i].childNodes));
    else show(list, fresh);
  });
}
