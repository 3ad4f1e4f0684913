// Shows Kafka messages.

import { choose } from './dialogs.js';
import { bytes, dateTime, el, hint, scrolling } from './dom.js';

const BYTES_IN_LINE = 16;

const decode = ({ start }) => Uint8Array.from(atob(start), (character) => character.charCodeAt(0));

/** Null for no value. A byte that is not UTF-8 is shown as a replacement character. */
export const asText = (value) => (value == null ? null : new TextDecoder('utf-8', { ignoreBOM: true }).decode(decode(value)));

function hexadecimal(all) {
  const lines = [];
  for (let at = 0; at < all.length; at += BYTES_IN_LINE) {
    const line = [...all.subarray(at, at + BYTES_IN_LINE)];
    const digits = line.map((byte) => byte.toString(16).padStart(2, '0')).join(' ').padEnd(3 * BYTES_IN_LINE);
    lines.push(`${at.toString(16).padStart(4, '0')}  ${digits} ${line.map((byte) => (byte >= 32 && byte < 127 ? String.fromCharCode(byte) : '.')).join('')}`);
  }
  return lines.join('\n');
}

function part(name, value) {
  if (value == null) return [el('h2', {}, `${name}: none`)];
  const shown = decode(value);
  return [
    el('h2', {}, `${name}: ${bytes(value.size)}${shown.length < value.size ? `, of which the first ${bytes(shown.length)} are shown` : ''}`),
    el('pre', { className: 'wrap' }, asText(value)),
    el('details', {}, el('summary', { className: 'faint' }, 'Bytes'), scrolling(el('pre', { className: 'hex' }, hexadecimal(shown)))),
  ];
}

/** Of messages at one place, which are several only if clusters share a topic's name. */
export const showMessages = (place, messages) => choose(place, messages.length === 0
  ? [hint('Kafka no longer has this message. If the query has a topic for dead letters, that may hold a copy.')]
  : messages.flatMap(({ at, key, value, headers }) => [
    hint(`Written at ${dateTime(at)}`), ...part('Value', value), ...part('Key', key), ...headers.flatMap((header) => part(`Header ${header.name}`, header.value)),
  ]), [], 'Close');
