// A label that is wider than its bar goes beside it, and bars move down until none is covered.
const ROW = 17;
const NARROW = 8; // pixels; a click on such a mark means its own time

function extentsIn(track) {
  const origin = track.getBoundingClientRect().left;
  return [...track.children].map((bar) => {
    const { left, right } = bar.getBoundingClientRect();
    return { bar, from: left - origin, to: right - origin };
  });
}

const overlap = (a, b) => Math.min(a.to, b.to) - Math.max(a.from, b.from) > 1;

function withItsLabel({ bar, from: left, to: right }, neighbours, width) {
  const label = bar.firstElementChild;
  const shape = { bar, label, left, from: left, to: right, rows: 1, x: left, isBelow: false };
  if (!label) return shape;
  const text = label.getBoundingClientRect();
  if (text.width <= right - left && text.height <= ROW) return { ...shape, isInside: true };
  const sides = [right, left - text.width]
    .map((from) => ({ from, to: from + text.width }))
    .filter(({ from, to }) => from >= 0 && to <= width);
  const side = sides.find((side) => !neighbours.some((other) => overlap(side, other))) ?? sides[0];
  if (side) {
    return { ...shape, x: side.from, from: Math.min(left, side.from), to: Math.max(right, side.to) };
  }
  const x = Math.max(0, Math.min(left, width - text.width));
  const rows = 1 + Math.ceil(text.height / ROW);
  return { ...shape, x, from: x, to: Math.max(right, x + text.width), rows, isBelow: true };
}

function arrange(track, shapes) {
  // Marks with no label stay in the top row, where they may lie on a bar but not on text beside it.
  const marks = shapes.filter((shape) => !shape.label);
  const rows = [[]];
  for (const shape of shapes.filter((shape) => shape.label)) {
    const meets = (other) => overlap(other, shape);
    const isTaken = (row) =>
      rows[row]?.some(meets) || (row === 0 && !shape.isInside && marks.some(meets));
    const offsets = [...Array(shape.rows).keys()];
    let top = 0;
    while (offsets.some((offset) => isTaken(top + offset))) top++;
    for (const offset of offsets) (rows[top + offset] ??= []).push(shape);
    shape.bar.style.top = `${top * ROW}px`;
    shape.label.style.left = `${shape.x - shape.left}px`;
    shape.label.style.top = shape.isBelow ? `${ROW}px` : "0";
    shape.label.classList.toggle("outside", !shape.isInside);
  }
  track.style.minHeight = `${rows.length * ROW - 1}px`;
}

function layOut(timeline) {
  const tracks = [...timeline.querySelectorAll(".lane:not(.axis) .track")];
  const width = tracks[0]?.clientWidth;
  if (!width) return;
  for (const label of timeline.querySelectorAll("b")) label.style.maxWidth = `${width}px`;
  // All are measured before any is moved, so that the browser lays the page out once.
  const shapes = tracks.map(extentsIn).map((bars) => bars.map((b) => withItsLabel(b, bars, width)));
  tracks.forEach((track, index) => arrange(track, shapes[index]));
}

function momentOf(click, timeline, track) {
  const bar = click.target.closest("i");
  if (bar && (bar.offsetWidth < NARROW || click.target.matches(".outside"))) return +bar.dataset.at;
  const { left, width } = track.getBoundingClientRect();
  return +((timeline.dataset.seconds * (click.clientX - left)) / width).toFixed(1);
}

function showCursor(test, trial, at) {
  for (const timeline of test.querySelectorAll(".timeline")) {
    const cursor = timeline.querySelector(".cursor");
    const part = at / timeline.dataset.seconds;
    cursor.hidden = timeline.dataset.trial !== trial || !(part >= 0 && part <= 1);
    cursor.style.setProperty("--part", part);
  }
}

for (const timeline of document.querySelectorAll(".timeline")) {
  timeline.addEventListener("click", (click) => {
    const track = click.target.closest(".track");
    if (!track) return;
    const detail = { trial: timeline.dataset.trial, at: momentOf(click, timeline, track) };
    timeline.dispatchEvent(new CustomEvent("moment", { detail, bubbles: true }));
  });
}

function layOutWhatIsOpen(part) {
  for (const timeline of part.querySelectorAll(".timeline")) {
    if (!timeline.closest("details:not([open])")) layOut(timeline);
  }
}
addEventListener("toggle", (event) => layOutWhatIsOpen(event.target), true);
addEventListener("resize", () => layOutWhatIsOpen(document));
layOutWhatIsOpen(document);
