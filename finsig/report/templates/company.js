// The views of a company's page.
const FIRST_PLOTS = 6;

function drawGuidance(state) {
  const select = document.querySelector("[name=metric]");
  if (!select) return;
  const metric = choose(select, state.metric);
  const fits = ({ dataset }) => metric === "all" || (metric ? dataset.metric === metric : dataset.metric !== "all");
  for (const [index, plot] of all("#guidance figure").entries()) plot.hidden = !fits(plot) || (!metric && index >= FIRST_PLOTS);
  for (const call of all("#guidance tbody[data-call]")) {
    const [rows, isChosen] = [all("[data-metric]", call), call.dataset.call === state.call];
    const showsAll = isChosen && !rows.some(fits);
    for (const row of rows) row.hidden = !fits(row) && !showsAll;
    for (const quote of all("details", call)) quote.open = isChosen;
    call.hidden = rows.every((row) => row.hidden);
  }
  all("#guidance tbody[data-call]").find((call) => call.dataset.call === state.call)?.scrollIntoView();
}

function drawClaims(state) {
  const term = choose(document.querySelector("[name=term]"), state.term);
  for (const claim of all("#claims article")) claim.hidden = Boolean(term) && !claim.dataset.terms.includes(`|${term}|`);
}

for (const [name, view] of [["metric", "guidance"], ["term", "claims"]]) {
  document.querySelector(`[name=${name}]`)?.addEventListener("change", ({ target }) => go({ view, [name]: target.value }));
}

// A link to another view starts at that view's top. Back keeps the place that the browser remembers.
addEventListener("click", ({ target }) => {
  if (target.closest("[data-view=brief] a[href^='#'], #timeline a")) setTimeout(() => addressed().story || addressed().call || scrollTo(0, 0));
});

start((state) => {
  const view = showView(state.view ?? (state.report && "stories"));
  if (view === "stories" || view === "redline") drawComparison(state, view);
  if (view === "guidance") drawGuidance(state);
  if (view === "claims") drawClaims(state);
  if (view === "timeline") for (const plot of all(".latest")) plot.scrollLeft = plot.scrollWidth;
});
