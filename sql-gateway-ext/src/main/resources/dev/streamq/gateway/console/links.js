// The page that shows how queries and topics feed each other.

import { follow } from './api.js';
import { address, el, hint, rate, scrolling, show, title } from './dom.js';
import { showGraph } from './graph.js';

/** The box for a topic or table that a step reads or writes. A pattern stands for many topics, and has no page. */
export const placeBox = ({ topic, source }, name) => ({
  name: source == null ? name : `${source}.${name}`,
  detail: topic ? 'topic' : 'table',
  className: 'place',
  href: topic && /^[\w.-]+$/.test(name) ? address('topic', { source, name }) : null,
  inputs: [],
});

function boxesOf(links) {
  const boxes = [];
  const indexes = new Map();
  const indexOf = (end, name) => {
    const key = JSON.stringify([end.topic, end.source, name]);
    if (!indexes.has(key)) indexes.set(key, boxes.push(placeBox(end, name)) - 1);
    return indexes.get(key);
  };
  for (const { summary, ends } of links) {
    const places = (kind) => [...new Set(ends.filter((end) => end.kind === kind).flatMap((end) => end.names.map((name) => indexOf(end, name))))];
    const query = boxes.push({
      name: summary.name,
      detail: [summary.status, rate(summary.read)].filter(Boolean).join(' · '),
      className: summary.status.toLowerCase(),
      href: address('query', { name: summary.name }),
      inputs: places('READ'),
    }) - 1;
    places('WRITE').forEach((written) => boxes[written].inputs.push(query));
  }
  return boxes;
}

export function linksPage(main, signal) {
  const picture = Object.assign(scrolling(), { id: 'flow' });
  main.replaceChildren(title('How queries and topics feed each other'), el('section', { className: 'card' }, picture));
  follow('links', signal, (links) => (links.length === 0 ? show(picture, hint('There are no queries yet.')) : showGraph(picture, boxesOf(links))));
}
