// The list of topics, and one topic's page.

import { ask, post } from './api.js';
import { actions, address, card, count, dateTime, el, fill, notice, quoted, scrolling, table, title } from './dom.js';
import { asText, showMessages } from './messages.js';
import { openInEditor } from './sql.js';

const TEXT_SHOWN = 300;

function topicsOf(source) {
  const holder = el('div');
  fill(holder, async () => {
    const { rows } = await ask(source == null ? 'SHOW TOPICS' : `SHOW TOPICS FROM ${quoted(source)}`);
    const link = (name) => el('a', { href: address('topic', { source, name }) }, name);
    return scrolling(table(['Topic', 'Partitions'], rows.map(([name, partitions]) => [link(name), partitions]), { empty: 'There are no topics.', numeric: ['Partitions'] }));
  });
  return card(source == null ? 'The default cluster' : `The data source ${source}`, holder);
}

export function topicsPage(main) {
  const others = el('div', { className: 'stack' });
  main.replaceChildren(title('Topics'), el('div', { id: 'topics', className: 'stack' }, topicsOf(null), others));
  fill(others, async () => (await ask('SHOW EXTERNAL DATA SOURCES')).rows.map(([name]) => topicsOf(name)));
}

/** A preview to try first, and then a query. The topic's own name may be no name in SQL. */
function starter(source, name, { statement }) {
  const select = statement.replace(/ LIMIT \d+$/, '');
  const stem = name.replace(/\W/g, '_').replace(/^\d/, '_$&');
  const output = `${source == null ? '' : `${quoted(source)}.`}${stem}_out`;
  const format = select.includes('FORMAT = raw') ? '' : ' WITH (FORMAT = json_each_row)';
  return `-- Select a statement to run only that one.
PREVIEW ${select} LIMIT 10;

CREATE TOPIC IF NOT EXISTS ${output};

-- It reads what arrives from now on. For the history too, add WITH (READ_FROM = EARLIEST) before AS.
CREATE STREAMING QUERY ${stem}_query AS
DO BEGIN
  INSERT INTO ${output}${format}
  ${select.replace(' WITH (', '\n  WITH (')};
END DO;
`;
}

const brief = (value) => (value == null ? null : el('div', { className: 'cell' }, asText(value).slice(0, TEXT_SHOWN) + (asText(value).length > TEXT_SHOWN ? '…' : '')));

const messageRow = (message) => {
  const place = `Partition ${message.partition}, offset ${message.offset}`;
  return [
    el('button', { className: 'link', ariaLabel: place, onclick: () => showMessages(place, [message]) }, `${message.partition}:${message.offset}`),
    brief(message.value), brief(message.key), dateTime(message.at),
  ];
};

export function topicPage(main, signal, parameters) {
  const source = parameters.get('source');
  const name = parameters.get('name') ?? '';
  const body = el('div', { id: 'topic', className: 'stack' });
  const start = el('button', { id: 'start-query', className: 'primary', disabled: true }, 'Start a query from this');
  const load = () => fill(body, async () => {
    const { guess, error, ...page } = await post('topic', { source, name });
    Object.assign(start, { disabled: guess == null, onclick: () => openInEditor(starter(source, name, guess)) });
    return [
      notice('bad', error) ?? card(`Format ${guess.format}, as guessed from the newest messages`, el('pre', { id: 'schema', className: 'wrap' }, guess.schema)),
      card(`Newest messages, of about ${count(page.size)}`,
        scrolling(table(['Partition:offset', 'Value', 'Key', 'Written'], page.newest.map(messageRow), { empty: 'The topic is empty.' }))),
    ];
  });
  main.replaceChildren(title(source == null ? name : `${source}.${name}`, actions(el('button', { id: 'refresh', onclick: load }, 'Refresh'), start)), body);
  load();
}
