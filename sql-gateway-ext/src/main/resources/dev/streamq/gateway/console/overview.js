// The first tab of a query's page.

import { showSkipped } from './actions.js';
import { ago, badge, bytes, card, clockTime, count, dateTime, el, hint, notice, rate, scrolling, show, table } from './dom.js';
import { showGraph } from './graph.js';
import { placeBox } from './links.js';
import { plot } from './plots.js';

const CHECKPOINTS_SHOWN = 5;
const NUMBERS = ['partition', 'checkpoint_offset', 'end_offset', 'lag', 'first_offset', 'last_offset', 'count'];
const WITH_MESSAGE = ['BAD_RECORD', 'LATE', 'TOMBSTONE', 'FUTURE_ROW'];

const figure = (label, value) => el('div', { className: 'card figure' }, el('h2', {}, label), el('strong', {}, value ?? '–'));

const figures = (query) => [
  figure('Reads', rate(query.read)),
  figure('Writes', rate(query.written)),
  figure('Lag', count(query.lag)),
  figure('Checkpoint', ago(query.checkpointAgeMillis)),
  figure('Restarts', count(query.restarts)),
];

const checkpoints = (attempts) => table(
  ['id', 'status', 'began, UTC', 'took', 'size'],
  attempts.slice(0, CHECKPOINTS_SHOWN).map((attempt) => [
    String(attempt.id),
    el('div', {}, badge(attempt.status), attempt.failure && el('div', { className: 'remark bad' }, attempt.failure)),
    clockTime(attempt.triggeredAt),
    attempt.status === 'COMPLETED' ? `${count(attempt.durationMillis)} ms` : null,
    attempt.status === 'COMPLETED' ? bytes(attempt.bytes) : null,
  ]),
  { empty: 'Only a running job lists its checkpoints.', numeric: ['took', 'size'] });

/** The ends of a range are messages that were skipped, and lead to their bytes. */
function events({ events: { table: result, error }, mayChange, summary }) {
  if (error != null) return notice('bad', error);
  const rows = result.rows.map(([at, kind, topic, partition, first, last, times, message, author]) => {
    const linked = (offset) => (mayChange && topic != null && offset != null && WITH_MESSAGE.includes(kind)
      ? el('button', { className: 'link', title: 'Show this message', onclick: () => showSkipped(summary.name, { topic, partition, offset }) }, offset)
      : offset);
    return [dateTime(at), kind, topic, partition, linked(first), linked(last), times, author == null ? message : `${message} (by ${author})`];
  });
  return table(result.columns.slice(0, -1), rows.reverse(), { empty: 'No events.', numeric: NUMBERS });
}

const text = ({ table: result, error }) => notice('bad', error) ?? el('pre', {}, result.rows[0][0]);

const stepBox = (step) => (step.kind === 'STEP' ? { name: step.title, detail: step.detail, inputs: step.inputs } : {
  ...placeBox(step, step.names.join(', ')), detail: [step.title, rate(step.rate)].filter(Boolean).join(' · '), inputs: step.inputs,
});

/** Returns a function that takes the query's page as it is now. */
export function overviewTab(holder, signal) {
  const part = Object.fromEntries([
    ...['figures', 'throughput', 'lag'].map((id) => [id, el('div', { id, className: id === 'figures' ? id : '' })]),
    ...['plan', 'text', 'partitions', 'checkpoints', 'events'].map((id) => [id, Object.assign(scrolling(), { id })]),
  ]);
  holder.append(
    part.figures,
    el('div', { className: 'pair' }, card('Throughput, per second', part.throughput), card('Lag behind the checkpoint', part.lag)),
    el('div', { className: 'pair' }, card('Plan', part.plan), el('div', { className: 'stack' }, card('Text', part.text), card('Checkpoints', part.checkpoints))),
    card('Partitions', part.partitions),
    card('Events, newest first', part.events));
  const plots = [
    plot(part.throughput, [{ key: 'read', label: 'Read', tone: 'accent' }, { key: 'written', label: 'Written', tone: 'good' }], signal),
    plot(part.lag, [{ key: 'lag', label: 'Messages', tone: 'second' }], signal),
  ];
  return (page) => {
    show(part.figures, ...figures(page.summary));
    if (page.plan.length === 0) show(part.plan, hint('The plan cannot be read.'));
    else showGraph(part.plan, page.plan.map(stepBox));
    show(part.text, text(page.definition));
    show(part.partitions, table(page.partitions.columns, page.partitions.rows, { empty: 'No partition is known.', numeric: NUMBERS }));
    show(part.checkpoints, checkpoints(page.checkpoints));
    show(part.events, events(page));
    plots.forEach((draw) => draw(page.history));
  };
}
