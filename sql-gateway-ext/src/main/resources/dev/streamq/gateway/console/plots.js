// Plots of a query's recent history.

import uPlot from './uPlot.esm.js';
import { clockTime, count } from './dom.js';

const HEIGHT = 170;
const MIN_SECONDS = 60;
const compact = new Intl.NumberFormat('en-US', { notation: 'compact', maximumSignificantDigits: 3 });
const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

/** Each of `lines` has the `key` of a sample's value, a `label` and the name of a `tone`. Returns a function that takes samples. */
export function plot(holder, lines, signal) {
  const axis = {
    stroke: () => colour('faint'),
    font: '11px system-ui, sans-serif',
    grid: { stroke: () => colour('line'), width: 1 },
    ticks: { show: false },
  };
  // Without the cursor, the legend shows the newest values.
  const hoveredOrLast = (format) => (drawn, value, series, index) => {
    const shown = index == null ? drawn.data[series].at(-1) : value;
    return shown == null ? '–' : format(shown);
  };
  const chart = new uPlot({
    width: holder.clientWidth,
    height: HEIGHT,
    tzDate: (seconds) => uPlot.tzDate(new Date(seconds * 1000), 'Etc/UTC'),
    padding: [8, 26, 0, 0],
    cursor: { drag: { x: false, y: false }, y: false },
    scales: {
      x: { range: (_, min, max) => (max == null ? [null, null] : [Math.min(min, max - MIN_SECONDS), max]) },
      y: { range: (_, min, max) => [0, Math.max(1, (max ?? 0) * 1.15)] },
    },
    axes: [
      { ...axis, size: 26, space: 90, values: (_, ticks) => ticks.map((seconds) => clockTime(seconds * 1000)) },
      { ...axis, size: 46, values: (_, ticks) => ticks.map(compact.format) },
    ],
    series: [
      { label: 'UTC', value: hoveredOrLast((seconds) => clockTime(seconds * 1000)) },
      ...lines.map(({ label, tone }) => ({
        label, width: 2, stroke: () => colour(tone), fill: () => `${colour(tone)}1c`, points: { show: false }, value: hoveredOrLast(count),
      })),
    ],
  }, [[], ...lines.map(() => [])], holder);
  const sizes = new ResizeObserver(() => chart.setSize({ width: holder.clientWidth, height: HEIGHT }));
  sizes.observe(holder);
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => chart.redraw(), { signal });
  signal.addEventListener('abort', () => {
    sizes.disconnect();
    chart.destroy();
  });
  return (samples) => {
    chart.setData([
      samples.map((sample) => sample.atMillis / 1000),
      ...lines.map(({ key }) => samples.map((sample) => sample[key])),
    ]);
    chart.setLegend({ idx: chart.cursor.idx ?? null });
  };
}
