// One query's page: its status, its buttons and its tabs.

import { queryActions } from './actions.js';
import { follow, get } from './api.js';
import { noteDropped, wasDropped } from './dialogs.js';
import { address, badge, dateTime, el, notice, replayBar, show, title } from './dom.js';
import { editTab } from './edit.js';
import { overviewTab } from './overview.js';
import { revisionsTab } from './revisions.js';
import { stateTab } from './state.js';

const TABS = new Map([
  ['overview', { label: 'Overview', build: overviewTab }],
  ['edit', { label: 'Edit', build: editTab }],
  ['revisions', { label: 'Revisions', build: revisionsTab }],
  ['state', { label: 'State', build: stateTab }],
]);

/** An error that the query has got over is history. */
function lastError({ summary: { lastError: error, status }, lastErrorAt }) {
  const time = lastErrorAt > 0 ? `, at ${dateTime(lastErrorAt)}` : '';
  return notice(status === 'FAILED' || status === 'SUSPENDED' ? 'bad' : 'calm', error && `Last error${time}: ${error}`);
}

/** A query that was here has been renamed or dropped. */
async function findMoved(id, name, tab, signal) {
  const moved = (await get('queries')).find((query) => query.id === id);
  if (moved == null) noteDropped(name);
  else if (!signal.aborted) location.replace(address('query', { name: moved.name, tab }));
}

export function queryPage(main, signal, parameters) {
  const name = parameters.get('name') ?? '';
  const tab = TABS.has(parameters.get('tab')) ? parameters.get('tab') : 'overview';
  const [status, outcome, notices] = ['status', 'outcome', 'notices'].map((id) => el('div', { id }));
  outcome.role = 'status';
  const buttons = queryActions(outcome);
  const tabs = el('nav', { ariaLabel: 'Tabs' }, ...[...TABS].map(([id, { label }]) => (
    el('a', { id: `to-${id}`, href: address('query', { name, tab: id }), ariaCurrent: id === tab ? 'page' : null }, label))));
  const content = el('div', { id: tab === 'revisions' ? tab : 'tab', className: 'stack' });
  const details = el('div', {}, tabs, content);
  main.replaceChildren(title(name, status, buttons.element), outcome, notices, details);

  const update = TABS.get(tab).build(content, signal, name);
  let seen;
  details.hidden = true;
  follow(`query?${new URLSearchParams({ name })}`, signal, (page) => {
    details.hidden = page == null;
    buttons.update(page);
    show(status, page && badge(page.summary.status));
    if (page == null) {
      if (seen != null && !wasDropped(name)) findMoved(seen, name, tab, signal).catch(() => {});
      show(notices, notice('warn', wasDropped(name) ? 'This query has been dropped.' : 'There is no query with this name now.'));
      return;
    }
    seen = page.summary.id;
    tabs.querySelector('#to-edit').hidden = !page.mayChange;
    show(notices, notice('warn', page.summary.status === 'UNKNOWN' ? 'Flink does not answer. The job may still be running.' : null),
      notice('warn', page.summary.note), replayBar(page.summary.replay), lastError(page));
    update(page);
  });
}
