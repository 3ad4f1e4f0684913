// What the editor offers while a word is typed.

import { ask, post } from './api.js';
import { quoted } from './dom.js';

export const KEYWORDS = `ALL ALTER AND AS ASC BEGIN BETWEEN BY CASE CAST CHECKPOINTS CREATE CROSS DATA DECLARE DESC DESCRIBE DISTINCT DO DROP ELSE END
  EVENTS EXECUTE EXISTS EXPLAIN EXTERNAL FLATTEN FOLLOW FORMAT FROM FULL GROUP HAVING HOP IF IN INNER INSERT INTERVAL INTO IS JOIN LEFT LIKE LIMIT NOT ON OR
  ORDER OVER PARTITION PRAGMA PREVIEW QUERIES QUERY REPLACE RIGHT SCHEMA SELECT SET SHOW SOURCE STATE STATEMENT STREAMING TABLE TEMPORARY THEN TOPIC TOPICS
  UNION UPSERT VALUES VIEW WATERMARK WHEN WHERE WITH`.split(/\s+/);

const FRESH_MILLIS = 30000;
const MAX_DESCRIBED = 10;

const known = new Map();

export const forgetNames = () => known.clear();

const firstColumn = async (statement) => (await ask(statement)).rows.map(([name]) => name);

const offer = (meta, score) => (name) => ({
  caption: name, value: /^[A-Za-z_]\w*$/.test(name) && !KEYWORDS.includes(name.toUpperCase()) ? name : quoted(name), meta, score,
});

/**
 * What is known so far, since typing must go on while Kafka is down. `learnt` is called when more is.
 * The columns are those of the topics and tables that the text names.
 */
export function completions(text, learnt) {
  function recent(key, load = firstColumn) {
    if (!(known.get(key)?.until > Date.now())) {
      const entry = { until: Date.now() + FRESH_MILLIS, names: known.get(key)?.names ?? [] };
      known.set(key, entry);
      load(key).then((names) => { entry.names = names; }).then(learnt, () => {});
    }
    return known.get(key).names;
  }
  const [topics, tables] = [recent('SHOW TOPICS'), recent('SHOW TABLES')];
  const words = new Set(text.match(/(?<=`)[^`\s]+(?=`)|\w+/g));
  const named = (names) => names.filter((name) => words.has(name)).slice(0, MAX_DESCRIBED);
  const columns = [
    ...named(topics).flatMap((name) => recent(`topic ${name}`, async () => (await post('topic', { name })).guess?.columns ?? [])),
    ...named(tables).flatMap((name) => recent(`DESCRIBE ${quoted(name)}`)),
  ];
  return [
    ...[...new Set(columns)].map(offer('column', 3)),
    ...topics.map(offer('topic', 2)),
    ...tables.map(offer('table', 2)),
    ...KEYWORDS.map((value) => ({ value, meta: 'keyword', score: 1 })),
  ];
}
