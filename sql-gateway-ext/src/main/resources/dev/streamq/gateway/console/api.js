// Talks to the gateway.

const PAUSE_MILLIS = 1000;
const READ_TIMEOUT_MILLIS = 6000;
const CALL_TIMEOUT_MILLIS = 45000;

/** The gateway did not answer, so it may or may not have done what was asked. */
export class Silence extends Error {}

async function request(path, options) {
  let response;
  let text;
  try {
    // The page's own address may hold the token, and fetch refuses such an address.
    response = await fetch(`${location.origin}/console/api/${path}`, options);
    text = await response.text();
  } catch {
    throw new Silence('The gateway does not answer.');
  }
  if (response.status === 404) return null;
  if (!response.ok) throw new Error(text);
  return JSON.parse(text);
}

/** Null for what does not exist. */
export const get = (path) => request(path, { signal: AbortSignal.timeout(READ_TIMEOUT_MILLIS) });

export const post = (path, body, options = {}) => request(path, {
  method: 'POST',
  headers: { 'Content-Type': 'application/json' },
  body: JSON.stringify(body),
  signal: AbortSignal.timeout(CALL_TIMEOUT_MILLIS),
  ...options,
});

/** A gateway that does not hear this ends the session when it has been idle for a while. */
const end = (what) => post('end', what, { keepalive: true }).catch(() => false);

/**
 * Runs one statement, and hands `take` each answer until the result ends or `signal` aborts.
 * Returns the last answer. It names the session, and has `more` if it was cut off.
 */
export async function execute({ text, line, column }, session, take, signal) {
  let answer = await post('run', { session, script: text, line, column });
  const cancel = () => answer.more && end({ session: answer.session, operation: answer.more.operation });
  addEventListener('pagehide', cancel);
  try {
    take(answer);
    while (answer.more && !signal?.aborted) {
      answer = await post('fetch', answer.more);
      take(answer);
    }
    return answer;
  } finally {
    removeEventListener('pagehide', cancel);
    cancel();
  }
}

/** Runs a statement that ends, in a session of its own, and returns its table. Throws if it fails. */
export async function ask(text) {
  const table = { columns: [], rows: [] };
  const last = await execute({ text }, null, (answer) => {
    table.columns = answer.table?.columns ?? table.columns;
    table.rows.push(...answer.table?.rows ?? []);
  });
  end({ session: last.session });
  if (last.error) throw Object.assign(new Error(last.error.message), last.error);
  return table;
}

export function connected() {
  document.getElementById('connection').textContent = '';
  document.body.classList.remove('stale');
}

/** Hands `render` fresh data, or null for what does not exist, until `signal` aborts. */
export async function follow(path, signal, render) {
  while (!signal.aborted) {
    try {
      const data = await get(path);
      if (signal.aborted) return;
      render(data);
      connected();
    } catch (failure) {
      if (signal.aborted) return;
      document.getElementById('connection').textContent = `${failure.message} What is shown may be out of date.`;
      document.body.classList.add('stale');
    }
    do {
      await new Promise((resume) => setTimeout(resume, PAUSE_MILLIS));
    } while (document.hidden && !signal.aborted);
  }
}
