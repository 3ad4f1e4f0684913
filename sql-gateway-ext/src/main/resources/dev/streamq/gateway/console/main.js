// Shows the page that the address names.

import { connected } from './api.js';
import { linksPage } from './links.js';
import { listPage } from './list.js';
import { queryPage } from './query.js';
import { sqlPage } from './sql.js';
import { topicPage, topicsPage } from './topics.js';

const PAGES = new Map([
  ['#/', { title: 'Queries', link: 'to-queries', show: listPage }],
  ['#/query', { title: 'Query', link: 'to-queries', show: queryPage }],
  ['#/topics', { title: 'Topics', link: 'to-topics', show: topicsPage }],
  ['#/topic', { title: 'Topic', link: 'to-topics', show: topicPage }],
  ['#/flow', { title: 'Flow', link: 'to-flow', show: linksPage }],
  ['#/sql', { title: 'SQL', link: 'to-sql', show: sqlPage }],
]);

let leaving = new AbortController();

function navigate() {
  leaving.abort();
  leaving = new AbortController();
  const [path, search] = location.hash.split('?');
  const parameters = new URLSearchParams(search);
  const page = PAGES.get(path) ?? PAGES.get('#/');
  document.title = `${parameters.get('name') ?? page.title} · StreamQ`;
  document.querySelectorAll('header nav a').forEach((link) => { link.ariaCurrent = link.id === page.link ? 'page' : null; });
  document.querySelectorAll('dialog').forEach((dialog) => dialog.close());
  connected();
  page.show(document.querySelector('main'), leaving.signal, parameters);
}

addEventListener('hashchange', () => {
  // The link that had the focus may be gone with its page.
  document.querySelector('main').focus({ preventScroll: true });
  navigate();
});
navigate();
