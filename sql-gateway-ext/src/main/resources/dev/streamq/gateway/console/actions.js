// The buttons that change a query.

import { ask, post, Silence } from './api.js';
import { choose, mayDropQuery, noteDropped } from './dialogs.js';
import { actions, el, notice, quoted, show } from './dom.js';
import { showMessages } from './messages.js';

const MESSAGE = /^the message at offset (?<offset>\d+) of topic '(?<topic>[^']+)', partition (?<partition>\d+)$/;

export async function showSkipped(query, { topic, partition, offset }) {
  const place = `${topic}, partition ${partition}, offset ${offset}`;
  await post('message', { query, topic, partition, offset })
    .then((messages) => showMessages(place, messages), (failure) => choose(place, [notice('bad', failure.message)], [], 'Close'));
}

/** Asks what to do with the record that the query has failed on, and gives the statements for that. */
async function pastBadRecord({ summary, badRecord, deadLetterTopic }) {
  const alter = `ALTER STREAMING QUERY ${summary.sqlName}`;
  const place = badRecord.match(MESSAGE)?.groups;
  const topic = el('input', { id: 'dead-topic', value: `${summary.name.replace(/\W/g, '_')}_dead`, ariaLabel: 'Topic for dead letters' });
  const choice = await choose('The query has stopped at a bad record', [
    el('p', {}, `It is ${badRecord}. `, place && el('button', { className: 'link', onclick: () => showSkipped(summary.name, place) }, 'Show it')),
    el('ul', {},
      el('li', {}, el('strong', {}, 'Try again'), ' only if you have removed the cause. Otherwise the query fails again, and may repeat its last output.'),
      el('li', {}, el('strong', {}, 'Skip it'), ' leaves out this one record, and lists it in the events.'),
      el('li', {}, el('strong', {}, 'Set it aside'), ' copies this and each later bad message to the topic ', deadLetterTopic ?? topic,
        deadLetterTopic == null ? ', which keeps them for 30 days if it is new.' : '.')),
  ], [{ id: 'retry', label: 'Try again' }, { id: 'skip', label: 'Skip it' }, { id: 'set-aside', label: 'Set it aside', className: 'primary' }]);
  return {
    retry: [`${alter} SET (RUN = TRUE)`],
    skip: [`${alter} SKIP BAD RECORD`],
    'set-aside': deadLetterTopic == null ? [
      `CREATE TOPIC IF NOT EXISTS ${quoted(topic.value)} WITH (retention_period = Interval("P30D"))`,
      `${alter} SET (ON_ERROR = DEAD_LETTER, DEAD_LETTER_TOPIC = ${JSON.stringify(topic.value)})`,
    ] : [`${alter} SET (ON_ERROR = DEAD_LETTER)`],
  }[choice] ?? [];
}

const toSwitch = (page) => (page.badRecord == null
  ? [`ALTER STREAMING QUERY ${page.summary.sqlName} SET (RUN = ${page.summary.run ? 'FALSE' : 'TRUE'})`]
  : pastBadRecord(page));

async function toRedrive({ summary, deadLetterTopic }) {
  const question = [el('p', {}, `The messages in ${deadLetterTopic} go through the query's present body. Its job restarts once. Those that are still bad are set aside again.`)];
  const agreed = await choose('Redrive the dead letters?', question, [{ id: 'confirm', label: 'Redrive', className: 'primary' }]);
  return agreed ? [`ALTER STREAMING QUERY ${summary.sqlName} REDRIVE DEAD LETTERS`] : [];
}

const toDrop = async ({ summary }) => (await mayDropQuery(summary.name) ? [`DROP STREAMING QUERY ${summary.sqlName}`] : []);

/** `outcome` is where results and refusals are shown. `update` takes the query's page as it is now, or null. */
export function queryActions(outcome) {
  let current;
  let unanswered = false;
  const act = (statementsFor, done) => async ({ target }) => {
    const page = current;
    try {
      for (const statement of await statementsFor(page)) {
        target.disabled = true;
        show(outcome, notice('calm', `Running ${statement}`));
        const result = await ask(statement);
        show(outcome, done?.(result, page));
      }
    } catch (failure) {
      unanswered = failure instanceof Silence;
      show(outcome, notice('bad', failure.message));
    }
    target.disabled = false;
  };
  const counts = ({ columns, rows: [row] }) => notice('good', `Redriven. ${columns.map((name, i) => `${name}: ${row[i]}`).join(', ')}.`);
  const offsets = ({ rows }, { summary }) => {
    noteDropped(summary.name);
    return notice('calm', rows.length === 0 ? null : `It would have gone on at Offsets("${rows.map((row) => row.join(':')).join(',')}").`);
  };
  const job = el('div', { id: 'job' });
  const redrive = el('button', { id: 'redrive', hidden: true, onclick: act(toRedrive, counts) }, 'Redrive');
  const drop = el('button', { id: 'drop', hidden: true, onclick: act(toDrop, offsets) }, 'Drop');
  const toggle = el('button', { id: 'switch', hidden: true, onclick: act(toSwitch) });
  return {
    element: actions(job, redrive, drop, toggle),
    update(page) {
      current = page;
      // The page now shows what became of the statement.
      if (unanswered) show(outcome);
      unanswered = false;
      show(job, page?.summary.jobUrl && el('a', { href: page.summary.jobUrl, target: '_blank' }, 'Flink job ↗'));
      drop.hidden = !page?.mayChange;
      toggle.hidden = drop.hidden;
      redrive.hidden = drop.hidden || page.deadLetterTopic == null || !page.summary.run;
      toggle.className = page?.summary.run ? '' : 'primary';
      const start = page?.badRecord == null ? 'Start' : 'Skip or start…';
      show(toggle, new Text(page?.summary.run ? 'Stop' : start));
    },
  };
}
