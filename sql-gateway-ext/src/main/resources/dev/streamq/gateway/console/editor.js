// The editor of statements. This is the one file that knows Ace.

import { completions, KEYWORDS } from './completion.js';
import { el } from './dom.js';

const PAUSE_MILLIS = 100;

// Ace empties elements by giving them markup without any text. No other markup is let through.
globalThis.trustedTypes?.createPolicy('default', { createHTML: (markup) => (markup === '' ? markup : null) });
ace.config.set('useStrictCSP', true);

const { Range } = ace.require('ace/range');
const { Mode } = ace.require('ace/mode/text');
const { TextHighlightRules } = ace.require('ace/mode/text_highlight_rules');

const enclosed = (token, start, end) => ({ token, regex: start, next: [{ token, regex: end, next: 'start' }, { defaultToken: token }] });

function Rules() {
  this.$rules = {
    start: [
      { token: 'comment', regex: '--.*$' },
      enclosed('comment', '/\\*', '\\*/'),
      enclosed('string', '@@', '@@'),
      { token: 'string', regex: /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'/ },
      { token: 'identifier', regex: '`[^`]*`' },
      { token: 'variable', regex: /\$\w+/ },
      { token: 'constant', regex: /\b\d[\w.]*/ },
      { token: this.createKeywordMapper({ keyword: KEYWORDS.join('|'), constant: 'TRUE|FALSE|NULL' }, 'identifier', true), regex: /\w+/ },
    ],
  };
  this.normalizeRules();
}
Rules.prototype = Object.create(TextHighlightRules.prototype);

/** Offers completions in each pause within a word. Ace's own way drops the names that come while a word is being typed. */
function addCompletion(editor) {
  const completer = ace.require('ace/autocomplete').Autocomplete.for(editor);
  let wanted = false;
  let pause;
  const offer = () => wanted && editor.isFocused() && completer.showPopup(editor);
  editor.completers = [{ getCompletions: (_, session, place, prefix, answer) => answer(null, completions(editor.getValue(), offer)) }];
  editor.on('mousedown', () => { wanted = false; });
  editor.commands.on('afterExec', ({ command, args }) => {
    const typed = command.name === 'insertstring' && /^\w$/.test(args);
    wanted = typed || command.name === 'startAutocomplete';
    clearTimeout(pause);
    if (typed) {
      completer.autoShown = true;
      pause = setTimeout(offer, PAUSE_MILLIS);
    }
  });
  // Enter after a whole word must start a new line. So it takes only a completion that was asked for, or chosen with the arrow keys.
  completer.keyboardHandler.bindKey('Return', () => {
    if (!completer.autoShown || completer.popup?.getRow() > 0) return completer.insertMatch();
    completer.detach();
    return false;
  });
}

/** `run` is called on Ctrl+Enter, and `changed` after each edit. */
export function createEditor({ id, label, placeholder = '', run, changed }) {
  const element = el('div', { id, className: 'editor' });
  const editor = ace.edit(element, {
    mode: Object.assign(new Mode(), { HighlightRules: Rules, lineCommentStart: '--', $behaviour: null }),
    placeholder,
    minLines: 12,
    maxLines: 28,
    tabSize: 2,
    showPrintMargin: false,
    showFoldWidgets: false,
    displayIndentGuides: false,
    highlightActiveLine: false,
    useWorker: false,
    enableKeyboardAccessibility: true,
    enableBasicAutocompletion: true,
  });
  editor.renderer.setScrollMargin(8, 8);
  editor.renderer.scroller.ariaLabel = `${label}. Press Enter to type, and Escape to leave.`;
  addCompletion(editor);
  editor.commands.addCommand({ name: 'run', bindKey: 'Ctrl-Enter|Command-Enter', exec: run });
  // These would load parts of Ace that are not served.
  editor.commands.removeCommands(['find', 'replace', 'gotoline', 'showSettingsMenu', 'openCommandPallete']);

  let unmark = () => {};
  editor.on('change', () => {
    unmark();
    changed();
  });
  return {
    element,
    text: () => editor.getValue(),
    focus: () => editor.focus(),
    destroy: () => editor.destroy(),

    /** Ctrl+Z brings the old text back. */
    replace: (text) => editor.setValue(text, 1),

    start: (text) => editor.session.setValue(text),

    /** The selected text or else all, padded so that its lines and columns are those of the editor. */
    toRun() {
      if (editor.selection.isEmpty()) return editor.getValue();
      const { row, column } = editor.getSelectionRange().start;
      return '\n'.repeat(row) + ' '.repeat(Array.from(editor.session.getLine(row).slice(0, column)).length) + editor.getSelectedText();
    },

    onSelection: (listener) => editor.selection.on('changeSelection', () => listener(!editor.selection.isEmpty())),

    /** Marks the word at that place until the next edit, and returns its line in three parts. */
    mark({ line, column }) {
      unmark();
      const characters = Array.from(editor.session.getLine(line - 1));
      const before = characters.slice(0, column - 1).join('');
      const rest = characters.slice(column - 1).join('');
      const word = rest.match(/^(?:[\p{L}\p{N}_$]+|.)?/u)[0];
      const marker = editor.session.addMarker(new Range(line - 1, before.length, line - 1, before.length + (word.length || 1)), 'mistaken', 'text');
      editor.session.addGutterDecoration(line - 1, 'mistaken');
      unmark = () => {
        editor.session.removeMarker(marker);
        editor.session.removeGutterDecoration(line - 1, 'mistaken');
      };
      editor.scrollToLine(line - 1, true);
      return { before, word, after: rest.slice(word.length) };
    },

    unmark: () => unmark(),
  };
}
