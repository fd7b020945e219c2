// The views of the index, and its search through the companies and the stories on the page.
const box = document.querySelector("[name=q]");
const years = document.querySelector("[name=year]");
const plain = (text) => ` ${text.toLowerCase().normalize("NFKD").replace(/[\p{M}.,'’]/gu, "").replace(/[^\p{L}\p{N}&]+/gu, " ")}`;
const findable = all("#companies li, #digest .part, #years article").map((part) => [part, plain(part.textContent)]);

function draw(state) {
  const words = plain(state.q ?? "").split(" ").filter(Boolean);
  const view = showView(words.length ? "found" : state.view);
  const year = years && choose(years, state.year);
  box.value = state.q ?? "";
  for (const note of all("#digest > .note")) note.hidden = view === "found";
  for (const [part, text] of findable) {
    part.hidden = view === "found" ? !words.every((word) => text.includes(` ${word}`)) : (part.dataset.year ?? year) !== year;
  }
  document.querySelector("output").value = `Found ${findable.filter(([part]) => !part.hidden).length}.`;
}

box.addEventListener("input", () => {
  // Only the first letter of a search adds to the history, so that Back leaves the search.
  const state = { ...addressed(), q: box.value };
  history[addressed().q ? "replaceState" : "pushState"](null, "", address(state));
  draw(state);
});
years?.addEventListener("change", () => go({ view: "years", year: years.value }));
start(draw);
