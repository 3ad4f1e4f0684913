// One query's page.

import { follow, run } from './api.js';
import { ago, badge, bytes, card, clockTime, count, el, notice, rate, replayBar, show, table } from './dom.js';
import { plot } from './plots.js';

const CHECKPOINTS_SHOWN = 5;
const NUMBERS = ['partition', 'checkpoint_offset', 'end_offset', 'lag', 'first_offset', 'last_offset', 'count'];

let session;

const figure = (label, value) => el('div', { className: 'card figure' }, el('h2', {}, label), el('strong', {}, value ?? '–'));

const figures = (query) => [
  figure('Reads', rate(query.flow?.read)),
  figure('Writes', rate(query.flow?.written)),
  figure('Lag', count(query.lag)),
  figure('Checkpoint', ago(query.checkpointAgeMillis)),
  figure('Restarts', count(query.restarts)),
];

const checkpoints = (attempts) => table(
  ['id', 'status', 'began', 'took', 'size'],
  attempts.slice(0, CHECKPOINTS_SHOWN).map((attempt) => [
    String(attempt.id),
    el('div', {}, badge(attempt.status), attempt.failure && el('div', { className: 'remark bad' }, attempt.failure)),
    clockTime(attempt.triggeredAt),
    attempt.status === 'COMPLETED' ? `${count(attempt.durationMillis)} ms` : null,
    attempt.status === 'COMPLETED' ? bytes(attempt.bytes) : null,
  ]),
  { empty: 'Only a running job lists its checkpoints.', numeric: ['took', 'size'] });

const events = ({ table: result, error }) => notice('bad', error)
  ?? table(result.columns, [...result.rows].reverse(), { empty: 'No events.', numeric: NUMBERS });

const text = ({ table: result, error }) => notice('bad', error) ?? el('pre', {}, result.rows[0][0]);

/** The button that stops or starts the query. Returns a function that takes the query as it is now. */
function runSwitch(button, refusal) {
  let current;
  button.onclick = async () => {
    button.disabled = true;
    show(refusal);
    try {
      const outcome = await run(`ALTER STREAMING QUERY ${current.sqlName} SET (RUN = ${current.run ? 'FALSE' : 'TRUE'})`, session);
      session = outcome.session;
      show(refusal, notice('bad', outcome.error?.message));
    } catch (failure) {
      show(refusal, notice('bad', failure.message));
    }
    button.disabled = false;
  };
  return (query) => {
    current = query;
    button.hidden = false;
    button.className = query.run ? '' : 'primary';
    show(button, new Text(query.run ? 'Stop' : 'Start'));
  };
}

export function queryPage(main, name, signal) {
  const part = Object.fromEntries([
    ['status', ''], ['job', ''], ['refusal', ''], ['notices', ''], ['figures', 'figures'], ['throughput', ''], ['lag', ''],
    ['text', 'scroll'], ['partitions', 'scroll'], ['checkpoints', 'scroll'], ['events', 'scroll'],
  ].map(([id, className]) => [id, el('div', { id, className })]));
  const button = el('button', { id: 'switch', hidden: true });
  const details = el('div', { className: 'stack' },
    part.figures,
    el('div', { className: 'pair' }, card('Throughput, per second', part.throughput), card('Lag behind the checkpoint', part.lag)),
    el('div', { className: 'pair' }, card('Text', part.text), card('Checkpoints', part.checkpoints)),
    card('Partitions', part.partitions),
    card('Events, newest first', part.events));
  main.replaceChildren(
    el('div', { className: 'title' }, el('h1', {}, name), part.status, el('div', { className: 'actions' }, part.job, button)),
    part.refusal, part.notices, details);

  const offer = runSwitch(button, part.refusal);
  const plots = [
    plot(part.throughput, [{ key: 'read', label: 'Read', tone: 'accent' }, { key: 'written', label: 'Written', tone: 'good' }], signal),
    plot(part.lag, [{ key: 'lag', label: 'Messages', tone: 'second' }], signal),
  ];
  follow(`query?${new URLSearchParams({ name })}`, signal, (page) => {
    details.hidden = page == null;
    if (page == null) {
      button.hidden = true;
      [part.status, part.job].forEach((gone) => show(gone));
      show(part.notices, notice('warn', 'There is no query with this name.'));
      return;
    }
    const query = page.summary;
    offer(query);
    show(part.status, badge(query.status));
    show(part.job, query.jobUrl && el('a', { href: query.jobUrl, target: '_blank' }, 'Flink job ↗'));
    show(part.notices, notice('warn', query.note), replayBar(query.replay),
      notice('bad', query.lastError && `Last error: ${query.lastError}`));
    show(part.figures, ...figures(query));
    show(part.text, text(page.definition));
    show(part.partitions, table(page.partitions.columns, page.partitions.rows, { empty: 'No partition is known.', numeric: NUMBERS }));
    show(part.checkpoints, checkpoints(page.checkpoints));
    show(part.events, events(page.events));
    plots.forEach((draw) => draw(page.history));
  });
}
