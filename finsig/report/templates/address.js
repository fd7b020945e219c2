// All that a page shows follows from the part of its address after the #, so links, a reload and Back just work.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const addressed = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const address = (state) => `#${new URLSearchParams(Object.entries(state).filter(([, value]) => value))}`;
const go = (state) => (location.hash = address(state));

// Show the parts that belong to a view. If the page has no such view, the first is shown. Gives the one shown.
function showView(asked) {
  const has = (names, view) => names.split(" ").includes(view);
  const parts = all("[data-view]");
  const view = parts.some((part) => has(part.dataset.view, asked)) ? asked : document.querySelector("[data-tab]").dataset.tab;
  for (const part of parts) part.hidden = !has(part.dataset.view, view);
  for (const tab of all("[data-tab]")) tab.ariaCurrent = has(tab.dataset.tab, view) ? "page" : null;
  return view;
}

// Set a select element, and give its value. An unknown value gives the first option.
function choose(select, value) {
  select.selectedIndex = Math.max(0, [...select.options].findIndex((option) => option.value === value));
  return select.value;
}

function start(draw) {
  document.body.classList.add("scripted");
  for (const form of all("form")) {
    form.autocomplete = "off"; // Otherwise Back would restore the controls, whatever the address says.
    form.addEventListener("submit", (event) => event.preventDefault());
  }
  addEventListener("hashchange", () => draw(addressed()));
  draw(addressed());
}
