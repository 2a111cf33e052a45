// Logs are packed, and only unpacked when their test is opened.
const unpacked = new Map();
const MOST_LINES = 2000;

async function unpack(option) {
  const bytes = Uint8Array.from(atob(option.dataset.packed), (c) => c.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return (await new Response(stream).text()).trimEnd().split("\n");
}

async function showLog(box) {
  const [option] = box.querySelector("select").selectedOptions;
  if (!unpacked.has(option)) unpacked.set(option, unpack(option));
  const lines = await unpacked.get(option);
  if (!option.selected) return;
  const sought = box.querySelector("input").value.toLowerCase();
  const found = lines.filter((line) => line.toLowerCase().includes(sought));
  const cut = found.length > MOST_LINES ? `; the first ${MOST_LINES} are shown` : "";
  box.querySelector("span").textContent = `${found.length} of ${lines.length} lines${cut}`;
  box.querySelector("pre").textContent = found.slice(0, MOST_LINES).join("\n");
}

for (const box of document.querySelectorAll(".logs")) {
  box.addEventListener("input", () => showLog(box));
  box.closest("details").addEventListener("toggle", () => showLog(box));
}

function openLinkedTest() {
  const test = document.getElementById(location.hash.slice(1));
  if (test) test.open = true;
}
addEventListener("hashchange", openLinkedTest);
openLinkedTest();
