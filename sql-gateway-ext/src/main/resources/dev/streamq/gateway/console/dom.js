// Builds and formats what is shown. Every string becomes a text node, so none is ever read as markup.

export function el(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter((child) => child != null));
  return node;
}

/** Leaves what has not changed alone, so that a refresh keeps selections, focus and scrolling. */
export function show(parent, ...children) {
  const wanted = children.filter((child) => child != null);
  const same = wanted.length === parent.childNodes.length
    && wanted.every((child, i) => child.isEqualNode(parent.childNodes[i]));
  if (!same) parent.replaceChildren(...wanted);
}

/** `numeric` names the columns that are aligned to the right. */
export function table(columns, rows, { empty = 'No rows.', numeric = [], nothing = '–' } = {}) {
  if (rows.length === 0) return el('p', { className: 'empty' }, empty);
  const className = (i) => (numeric.includes(columns[i]) ? 'number' : '');
  const cell = (value, i) => el('td', { className: className(i) }, value ?? el('span', { className: 'faint' }, nothing));
  return el('table', {},
    el('thead', {}, el('tr', {}, ...columns.map((name, i) => el('th', { className: className(i) }, name)))),
    el('tbody', {}, ...rows.map((row) => el('tr', {}, ...row.map(cell)))));
}

export const card = (title, ...body) => el('section', { className: 'card' }, el('h2', {}, title), ...body);

export const title = (text, ...rest) => el('div', { className: 'title' }, el('h1', {}, text), ...rest);

export const actions = (...children) => el('div', { className: 'actions' }, ...children);

/** It takes the focus, so that the keyboard can scroll it. */
export const scrolling = (...children) => el('div', { className: 'scroll', tabIndex: 0 }, ...children);

export const hint = (...text) => el('p', { className: 'empty' }, ...text);

export const address = (page, parameters) => `#/${page}?${new URLSearchParams(Object.entries(parameters).filter(([, value]) => value != null))}`;

/** Shows what `load` gives, or else why it failed. */
export async function fill(holder, load) {
  holder.replaceChildren(hint('Loading…'));
  try {
    holder.replaceChildren(...[await load()].flat().filter((child) => child != null));
  } catch (failure) {
    holder.replaceChildren(notice('bad', failure.message), el('button', { onclick: () => fill(holder, load) }, 'Try again'));
  }
}

/** A name as a statement of StreamQ's needs it. */
export const quoted = (name) => `\`${name.replaceAll('`', '``')}\``;

export const badge = (status) => el('span', { className: `badge ${status.toLowerCase()}` }, status);

export const notice = (kind, text) => (text == null ? null : el('p', { className: `notice ${kind}` }, text));

/** A bar for a replay, or nothing if there is none. */
export function replayBar(replay) {
  if (replay == null) return null;
  const bar = el('progress', { max: Math.max(1, replay.total), value: replay.total - replay.remaining });
  bar.setAttribute('aria-label', 'Replay');
  const left = replay.secondsLeft == null ? 'estimating' : `about ${span(1000 * replay.secondsLeft)} left`;
  return el('div', { className: 'replay' }, bar, `${Math.floor(100 * bar.position)} %, ${left}`);
}

export const count = (value) => value?.toLocaleString('en-US', { maximumFractionDigits: value < 10 ? 1 : 0 });

export const rate = (value) => (value == null ? null : `${count(value)}/s`);

/** All times are in UTC, as are those that statements return. */
export const clockTime = (millis) => new Date(millis).toISOString().slice(11, 19);

export const dateTime = (time) => `${new Date(time).toISOString().slice(0, 19).replace('T', ' ')} UTC`;

export function bytes(size) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(1, size)) / 10));
  return `${count(size / 1024 ** power)} ${['B', 'KiB', 'MiB', 'GiB', 'TiB'][power]}`;
}

function span(millis) {
  const [unit, length] = [['days', 86400e3], ['h', 3600e3], ['min', 60e3]].find(([, size]) => millis >= 2 * size) ?? ['s', 1000];
  return `${Math.round(millis / length)} ${unit}`;
}

export const ago = (millis) => (millis == null ? null : `${span(millis)} ago`);
