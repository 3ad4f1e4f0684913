// Questions that must be answered before anything else is done.

import { get } from './api.js';
import { actions, count, el } from './dom.js';

/** Each of `choices` has an `id`, a `label` and perhaps a `className`. Gives the chosen id, or '' for none. */
export function choose(question, body, choices, decline = 'Cancel') {
  const dialog = el('dialog', { ariaLabel: question });
  const button = ({ id, label, ...rest }) => el('button', { id, ...rest, onclick: () => dialog.close(id) }, label);
  dialog.append(el('h1', {}, question), ...body.filter((part) => part != null),
    actions(el('button', { id: 'decline', autofocus: true, onclick: () => dialog.close('') }, decline), ...choices.map(button)));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((answer) => dialog.addEventListener('close', () => {
    dialog.remove();
    answer(dialog.returnValue);
  }));
}

const confirmDrop = (question, ...body) => choose(question, body, [{ id: 'confirm', label: 'Drop', className: 'danger' }]);

/** Does not ask about a query that does not exist, since nothing is lost then. */
export async function mayDropQuery(name) {
  const page = await get(`query?${new URLSearchParams({ name })}`);
  if (page == null) return true;
  const { lag } = page.summary;
  const losses = [
    `Its offsets. A new query would start at the end of the topics${lag > 0 ? `, and miss the ${count(lag)} messages after this one's checkpoint` : ''}.`,
    ...page.state.map((holder) => `The state of ${holder}.`),
    'Its text, its revisions, and its events, which list all that it has skipped.',
  ];
  return confirmDrop(`Drop the query ${name}?`,
    el('p', {}, 'This is lost for good:'), el('ul', {}, ...losses.map((loss) => el('li', {}, loss))),
    el('p', {}, 'Its topics stay. To keep its place and its state, stop it or edit it instead.'));
}

export const mayDropTopic = (name) => confirmDrop(`Drop the topic ${name}?`, el('p', {}, 'All of its messages are lost for good.'));

const DROPPED = 'streamq.dropped.';

export const noteDropped = (name) => sessionStorage.setItem(DROPPED + name, 'yes');

export const wasDropped = (name) => sessionStorage.getItem(DROPPED + name) != null;
