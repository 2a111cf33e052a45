// Logs are packed, and only unpacked when their test is opened.
const unpacked = new Map();
const MOST_LINES = 1000;
const LOOKS = { steps: "ours", events: "event" };

async function unpack(option) {
  const bytes = Uint8Array.from(atob(option.dataset.packed), (c) => c.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const source = option.value.slice(option.dataset.trial.length).replace(/\.log$/, "");
  const rows = await new Response(stream).json();
  return rows.map(([at, isDated, text]) => ({ at, isDated, text, source }));
}

function linesOf(option) {
  if (!unpacked.has(option)) unpacked.set(option, unpack(option));
  return unpacked.get(option);
}

const hasClock = (option) => "clock" in option.dataset;

function part(tag, text) {
  return Object.assign(document.createElement(tag), { textContent: text });
}

function rowOf(line, option) {
  const row = part("div", line.text);
  if (!option.dataset.packed) {
    row.prepend(part("small", `${line.source}  `));
    row.className = LOOKS[line.source] ?? "";
  }
  if (hasClock(option)) {
    const time = part("time", `${(line.isDated ? line.at.toFixed(3) : "?").padStart(9)}  `);
    time.dataset.at = line.at;
    row.prepend(time);
  }
  return row;
}

class LogView {
  constructor(box) {
    this.box = box;
    this.test = box.closest("details");
    [this.search, this.moment] = box.querySelectorAll("input");
    [this.earlier, this.later, this.release] = box.querySelectorAll("button");
    this.choice = box.querySelector("select");
    this.pane = box.querySelector("pre");
    this.asked = 0;

    box.addEventListener("input", () => this.load());
    this.test.addEventListener("toggle", () => this.test.open && this.load());
    this.test.addEventListener("moment", ({ detail }) => this.goTo(detail.trial, detail.at));
    this.earlier.addEventListener("click", () => this.turn(-1));
    this.later.addEventListener("click", () => this.turn(1));
    this.release.addEventListener("click", () => this.pin(false));
    this.pane.addEventListener("click", ({ target }) => {
      if (target.matches("time")) this.goTo(this.option.dataset.trial, +target.dataset.at);
    });
  }

  get option() {
    return this.choice.selectedOptions[0];
  }

  timedLogsOf(trial) {
    return [...this.choice.options].filter((o) => o.dataset.trial === trial && hasClock(o));
  }

  pin(isPinned) {
    this.box.classList.toggle("pinned", isPinned);
    this.release.hidden = !isPinned;
  }

  goTo(trial, at) {
    const name = this.option.value.slice(this.option.dataset.trial.length);
    const logs = this.timedLogsOf(trial);
    if (!logs.length) return;
    (logs.find((option) => option.value === trial + name) ?? logs[0]).selected = true;
    this.moment.value = at;
    this.pin(true);
    this.load();
  }

  async load() {
    const [option, ticket] = [this.option, ++this.asked];
    const sources = option.dataset.packed ? [option] : this.timedLogsOf(option.dataset.trial).slice(1);
    const lines = (await Promise.all(sources.map(linesOf))).flat().sort((a, b) => a.at - b.at);
    if (ticket !== this.asked) return;
    const sought = this.search.value.toLowerCase();
    this.found = lines.filter((line) => line.text.toLowerCase().includes(sought));
    this.total = lines.length;
    this.notes = sources.map((source) => source.dataset.note).filter(Boolean);

    const at = hasClock(option) ? this.moment.valueAsNumber : NaN;
    // With no moment chosen, the start of the trial: a container's log may begin long before.
    const next = this.found.findIndex((line) => line.at >= (at || 0));
    const focus = next < 0 ? this.found.length - 1 : next;
    this.marked = Number.isNaN(at) ? undefined : this.found[next];
    showCursor(this.test, option.dataset.trial, at);
    this.draw(focus, this.marked ? 0.4 : 0);
  }

  turn(direction) {
    this.draw(direction < 0 ? this.first : this.first + MOST_LINES, 0.4);
  }

  // The lines around number `focus`, which is scrolled to that share of the pane's height.
  draw(focus, share) {
    const { found } = this;
    this.first = Math.max(0, Math.min(focus - MOST_LINES / 2, found.length - MOST_LINES));
    const shown = found.slice(this.first, this.first + MOST_LINES);
    const rows = shown.map((line) => rowOf(line, this.option));
    rows[shown.indexOf(this.marked)]?.classList.add("now");
    this.pane.replaceChildren(...rows);
    this.pane.scrollTop = (rows[focus - this.first]?.offsetTop ?? 0) - share * this.pane.clientHeight;

    const last = this.first + shown.length;
    this.earlier.disabled = this.first === 0;
    this.later.disabled = last === found.length;
    const range = shown.length < found.length ? `; ${this.first + 1} to ${last} are shown` : "";
    const status = [`${found.length} of ${this.total} lines${range}.`, ...this.notes];
    this.box.querySelector("[role=status]").textContent = status.join(" ");
  }
}

for (const box of document.querySelectorAll(".logs")) new LogView(box);
