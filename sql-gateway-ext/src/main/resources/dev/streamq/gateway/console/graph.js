// Draws boxes and the arrows between them, from the top down.

const WIDTH = 190;
const HEIGHT = 46;
const ACROSS = WIDTH + 24;
const DOWN = HEIGHT + 26;
const MARGIN = 30;
const CHARACTERS = 24;

function svg(tag, attributes, ...children) {
  const node = document.createElementNS('http://www.w3.org/2000/svg', tag);
  Object.entries(attributes).forEach(([name, value]) => value != null && node.setAttribute(name, value));
  node.append(...children);
  return node;
}

const cut = (text, length) => (Array.from(text).length > length ? `${Array.from(text).slice(0, length - 1).join('')}…` : text);

/** The row of each box: below all its inputs, except where they form a circle. */
function rowsOf(boxes) {
  const rows = [];
  const visit = (i) => {
    if (rows[i] == null) {
      rows[i] = -1;
      rows[i] = Math.max(-1, ...boxes[i].inputs.map(visit)) + 1;
    }
    return rows[i];
  };
  boxes.forEach((_, i) => visit(i));
  // A box without inputs stands just above the first that it feeds.
  return rows.map((row, i) => {
    const fed = rows.filter((_, other) => boxes[other].inputs.includes(i));
    return boxes[i].inputs.length === 0 && fed.length > 0 ? Math.min(...fed) - 1 : row;
  });
}

/** Each box goes as near as it can to the columns of its inputs, which keeps arrows short. */
function place(boxes) {
  const rows = rowsOf(boxes);
  const places = [];
  for (let row = 0; row <= Math.max(...rows); row++) {
    const wanted = (i) => {
      const above = boxes[i].inputs.filter((input) => places[input]).map((input) => places[input].column);
      return above.length === 0 ? Infinity : above.reduce((sum, column) => sum + column) / above.length;
    };
    let free = 0;
    for (const [i, column] of [...rows.keys()].filter((box) => rows[box] === row).map((box) => [box, wanted(box)]).sort((a, b) => a[1] - b[1] || 0)) {
      places[i] = { row, column: Number.isFinite(column) ? Math.max(free, column) : free };
      free = places[i].column + 1;
    }
  }
  return places.map(({ row, column }) => ({ x: MARGIN + column * ACROSS, y: 2 + row * DOWN }));
}

/** An arrow that does not lead to the next row goes round the side, so that it crosses no box above its end. */
function arrow(from, to) {
  const [x1, y1, x2, y2] = [from.x + WIDTH / 2, from.y + HEIGHT, to.x + WIDTH / 2, to.y];
  const side = Math.min(from.x, to.x) - MARGIN;
  const d = to.y - from.y === DOWN
    ? `M${x1} ${y1}C${x1} ${y2 - 8} ${x2} ${y1 + 2} ${x2} ${y2}`
    : `M${from.x} ${from.y + HEIGHT / 2}C${side} ${from.y + HEIGHT / 2} ${side} ${to.y + HEIGHT / 2} ${to.x} ${to.y + HEIGHT / 2}`;
  return svg('path', { d, 'marker-end': 'url(#arrow)' });
}

function drawBox({ name, detail, className, href }, { x, y }) {
  return svg(href ? 'a' : 'g', { class: className, href },
    svg('title', {}, detail ? `${name}: ${detail}` : name),
    svg('rect', { x, y, width: WIDTH, height: HEIGHT, rx: className === 'place' ? HEIGHT / 2 : 7 }),
    svg('text', { class: 'name', x: x + WIDTH / 2, y: y + (detail ? 20 : 28) }, cut(name, CHARACTERS - 3)),
    svg('text', { x: x + WIDTH / 2, y: y + 36 }, cut(detail, CHARACTERS + 2)));
}

/** Each of `boxes` has a `name`, a `detail`, the indexes of its `inputs`, and perhaps a `className` and an `href`. */
export function showGraph(holder, boxes) {
  const places = place(boxes);
  const fresh = svg('svg', {
    class: 'graph', width: Math.max(...places.map(({ x }) => x)) + WIDTH + MARGIN, height: Math.max(...places.map(({ y }) => y)) + HEIGHT + 2,
  },
  svg('marker', { id: 'arrow', viewBox: '0 0 6 6', refX: 6, refY: 3, markerWidth: 6, markerHeight: 6, orient: 'auto' }, svg('path', { d: 'M0 0L6 3L0 6z' })),
  ...boxes.flatMap(({ inputs }, i) => inputs.map((input) => arrow(places[input], places[i]))),
  ...boxes.map((box, i) => drawBox(box, places[i])));
  // Only the texts are replaced where possible, so that a link keeps its focus while its rate changes.
  const shape = JSON.stringify(boxes.map(({ detail, ...rest }) => [rest, detail === '']));
  if (holder.dataset.shape === shape && holder.querySelector('svg')) {
    const texts = fresh.querySelectorAll('text, title');
    holder.querySelectorAll('text, title').forEach((text, i) => { text.textContent = texts[i].textContent; });
  } else {
    holder.dataset.shape = shape;
    holder.replaceChildren(fresh);
  }
}
