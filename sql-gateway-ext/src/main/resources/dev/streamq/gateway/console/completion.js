// What the editor offers while a word is typed.

import { ask, post } from './api.js';
import { quoted } from './dom.js';

export const KEYWORDS = `ALL ALTER AND AS ASC BEGIN BETWEEN BY CASE CAST CHECKPOINTS CREATE CROSS DATA DECLARE DESC DESCRIBE DISTINCT DO DROP ELSE END
  EVENTS EXECUTE EXISTS EXPLAIN EXTERNAL FLATTEN FOLLOW FORMAT FROM FULL GROUP HAVING HOP IF IN INNER INSERT INTERVAL INTO IS JOIN LEFT LIKE LIMIT NOT ON OR
  ORDER OVER PARTITION PRAGMA PREVIEW QUERIES QUERY REPLACE RIGHT SCHEMA SELECT SET SHOW SOURCE STATE STATEMENT STREAMING TABLE TEMPORARY THEN TOPIC TOPICS
  UNION UPSERT VALUES VIEW WATERMARK WHEN WHERE WITH`.split(/\s+/);

const FRESH_MILLIS = 30000;
const PATIENCE_MILLIS = 1500;
const MAX_DESCRIBED = 10;

const known = new Map();

/** What `load` gave lately. Nothing if it has failed or is slow, since typing must go on while Kafka is down. */
function recent(key, load) {
  if (!(known.get(key)?.until > Date.now())) known.set(key, { until: Date.now() + FRESH_MILLIS, names: load().catch(() => []) });
  return Promise.race([known.get(key).names, new Promise((giveUp) => setTimeout(giveUp, PATIENCE_MILLIS, []))]);
}

const firstColumn = (statement) => recent(statement, async () => (await ask(statement)).rows.map(([name]) => name));

const offer = (meta, score) => (name) => ({
  caption: name, value: /^[A-Za-z_]\w*$/.test(name) && !KEYWORDS.includes(name.toUpperCase()) ? name : quoted(name), meta, score,
});

export const forgetNames = () => known.clear();

/** The columns are those of the topics and tables that the text names. */
export async function completions(text) {
  const [topics, tables] = await Promise.all([firstColumn('SHOW TOPICS'), firstColumn('SHOW TABLES')]);
  const words = new Set(text.match(/(?<=`)[^`\s]+(?=`)|\w+/g));
  const named = (names) => names.filter((name) => words.has(name)).slice(0, MAX_DESCRIBED);
  const columns = await Promise.all([
    ...named(topics).map((name) => recent(`topic ${name}`, async () => (await post('topic', { name })).columns)),
    ...named(tables).map((name) => firstColumn(`DESCRIBE ${quoted(name)}`)),
  ]);
  return [
    ...[...new Set(columns.flat())].map(offer('column', 3)),
    ...topics.map(offer('topic', 2)),
    ...tables.map(offer('table', 2)),
    ...KEYWORDS.map((value) => ({ value, meta: 'keyword', score: 1 })),
  ];
}
