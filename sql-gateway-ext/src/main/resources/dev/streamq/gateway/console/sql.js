// The SQL page. It is built once, so that its results and session outlast a visit to another page.

import { execute, post, Silence } from './api.js';
import { forgetNames } from './completion.js';
import { mayDropQuery, mayDropTopic, noteDropped } from './dialogs.js';
import { actions, card, dateTime, el, hint, notice, scrolling, show, table, title } from './dom.js';
import { createEditor } from './editor.js';
import { MAX_ROWS, mistakeNotice, resultCard } from './results.js';

const TEXT = 'streamq.text';
const HISTORY = 'streamq.history';
const MAX_HISTORY = 30;
const MAX_KEPT_LENGTH = 100000;

const editor = createEditor({
  id: 'script', label: 'SQL', placeholder: 'SHOW STREAMING QUERIES;', run: submit, changed: () => keep(TEXT, editor.text()),
});
const runButton = el('button', { id: 'run', className: 'primary', onclick: submit }, 'Run');
const stopButton = el('button', { id: 'stop', hidden: true, onclick: () => stopping.abort() }, 'Stop');
const results = el('div', { id: 'results', className: 'stack' });
const past = el('div', { id: 'history' });
let session;
let stopping;

/** In the tab's own storage, which ends with the tab, since a statement may hold a password. */
function keep(key, value) {
  try {
    sessionStorage.setItem(key, JSON.stringify(value));
  } catch {
    // The storage is full. An older text must not pass for this one.
    sessionStorage.removeItem(key);
  }
}

const kept = (key, otherwise) => JSON.parse(sessionStorage.getItem(key)) ?? otherwise;

function remember(text) {
  if (text !== '' && text.length <= MAX_KEPT_LENGTH) {
    keep(HISTORY, [{ text, at: Date.now() }, ...kept(HISTORY, []).filter((entry) => entry.text !== text)].slice(0, MAX_HISTORY));
  }
  showHistory();
}

function showHistory() {
  const recall = (text) => el('button', { className: 'link', onclick: () => openInEditor(text) }, text.replace(/\s+/g, ' ').slice(0, 110));
  past.replaceChildren(scrolling(table(['Script', 'At'], kept(HISTORY, []).map(({ text, at }) => [recall(text), dateTime(at)]), { empty: 'Nothing has been run in this tab.' })));
}

/** The text that it replaces goes into the history. */
export function openInEditor(text) {
  remember(editor.text().trim());
  editor.replace(text);
  location.hash = '#/sql';
  editor.focus();
}

/** Shows the rows as they come. Returns the last answer. */
async function runStatement(statement) {
  const follows = /\bFOLLOW$/i.test(statement.text);
  const full = new AbortController();
  const holder = results.appendChild(el('div', {}, hint(`Line ${statement.line}: running…`)));
  let result;
  let total = 0;
  const draw = (remark) => show(holder, result && resultCard(statement.line, result, total, remark));
  try {
    const last = await execute(statement, session, (answer) => {
      if (session != null && session !== answer.session) {
        holder.before(notice('warn', 'The session had ended, and its tables and settings with it. This runs in a new one.'));
      }
      session = answer.session;
      if (answer.table == null) return;
      const { columns, rows } = answer.table;
      const earlier = result?.rows ?? [];
      total += rows.length;
      result = { columns, rows: (follows ? [...rows.reverse(), ...earlier] : [...earlier, ...rows]).slice(0, MAX_ROWS) };
      if (!follows && total > MAX_ROWS) full.abort();
      draw(follows ? 'newest first, and waiting for more' : 'so far');
    }, AbortSignal.any([stopping.signal, full.signal]));
    if (full.signal.aborted) draw(`or more, of which the first ${MAX_ROWS} are shown`);
    else draw([follows && 'newest first', last.more && 'until it was stopped'].filter(Boolean).join(', '));
    return last;
  } catch (failure) {
    draw('until the gateway was lost');
    throw failure;
  }
}

const mayRun = ({ droppedQuery, droppedTopic }) => {
  if (droppedQuery != null) return mayDropQuery(droppedQuery);
  return droppedTopic == null || mayDropTopic(droppedTopic);
};

/** Says which statements ran, when a script has ended early. */
function account(statements, done, unsure) {
  const ran = done === 0 ? 'Nothing ran before it.' : `The ${done === 1 ? 'statement' : `${done} statements`} before it ran.`;
  const rest = statements.length - done - 1;
  return `The statement at line ${statements[done].line} ${unsure}. ${ran}${rest === 0 ? '' : ` The ${rest === 1 ? 'one' : rest} after it did not.`}`;
}

async function runScript(script) {
  const whole = editor.text();
  const mistake = (error) => (editor.text() === whole ? mistakeNotice(editor, error) : notice('bad', error.message));
  const { statements, error } = await post('split', { script });
  if (error) return [mistake(error)];
  for (const [done, statement] of statements.entries()) {
    let sent = false;
    try {
      if (stopping.signal.aborted || !await mayRun(statement)) return [notice('warn', account(statements, done, 'was not run'))];
      sent = true;
      const last = await runStatement(statement);
      if (last.error) return [mistake(last.error), statements.length > 1 && notice('warn', account(statements, done, 'failed'))];
      if (last.more && last.table == null) {
        return [notice('warn', account(statements, done, 'was cancelled, but a change that it had recorded is still carried out'))];
      }
      if (statement.droppedQuery != null) noteDropped(statement.droppedQuery);
    } catch (failure) {
      const unsure = sent && failure instanceof Silence ? 'may or may not have run' : 'was not run';
      return [notice('bad', `${failure.message} ${account(statements, done, unsure)}`)];
    }
  }
  return [statements.length === 0 && hint('There is no statement to run.')];
}

async function submit() {
  if (runButton.disabled) return;
  const script = editor.toRun();
  stopping = new AbortController();
  runButton.disabled = true;
  stopButton.hidden = false;
  editor.unmark();
  results.replaceChildren();
  remember(script.trim());
  const remarks = await runScript(script).catch((failure) => [notice('bad', `${failure.message} Nothing was run.`)]);
  results.prepend(...remarks.filter(Boolean));
  forgetNames();
  runButton.disabled = false;
  stopButton.hidden = true;
}

editor.start(kept(TEXT, ''));
editor.onSelection((any) => { runButton.textContent = any ? 'Run selection' : 'Run'; });

export function sqlPage(main) {
  showHistory();
  main.replaceChildren(
    title('SQL', actions(el('span', { className: 'faint shortcut' }, 'Ctrl+Enter runs, Ctrl+Space completes, Esc leaves the editor'), stopButton, runButton)),
    el('div', { className: 'stack' }, editor.element, results, card('History', past)));
  editor.focus();
}
