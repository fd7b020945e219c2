// Tabs and filters. Without a script, everything is shown.
const FIRST_SIGNALS = 20;
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

function open(id) {
  for (const panel of all(".panel")) panel.hidden = panel.id !== id;
  for (const tab of all(".tabs button")) tab.setAttribute("aria-pressed", tab.dataset.panel === id);
}

function filterFiling(panel, most) {
  const chosen = new FormData(panel.querySelector("form"));
  const hiddenKinds = all("[name=kind]:not(:checked)", panel).map((box) => box.value);
  const fits = ({ dataset }) =>
    !hiddenKinds.includes(dataset.kind) && [undefined, chosen.get("heading") || dataset.heading].includes(dataset.heading);
  for (const view of ["signals", "redline"]) panel.querySelector(`.${view}`).hidden = chosen.get("view") !== view;
  for (const part of all(".redline [data-kind], .redline [data-heading]", panel)) part.hidden = !fits(part);
  let count = 0;
  for (const signal of all(".signals article", panel)) signal.hidden = !fits(signal) || ++count > most;
  panel.querySelector("output").value = `${Math.min(count, most)} of ${count} signals.`;
  panel.querySelector(".signals button").hidden = count <= most;
}

document.body.classList.add("scripted");
for (const tab of all(".tabs button")) tab.addEventListener("click", () => open(tab.dataset.panel));
open(document.querySelector(".panel")?.id);

for (const panel of all(".filing")) {
  panel.addEventListener("change", () => filterFiling(panel, FIRST_SIGNALS));
  panel.querySelector(".signals button").addEventListener("click", () => filterFiling(panel, Infinity));
  filterFiling(panel, FIRST_SIGNALS);
}

document.querySelector("[name=term]")?.addEventListener("change", ({ target: { value } }) => {
  for (const claim of all(".calls article")) claim.hidden = Boolean(value) && !claim.dataset.terms.includes(`|${value}|`);
});

document.querySelector(".directory input")?.addEventListener("input", ({ target: { value } }) => {
  for (const company of all(".directory li")) company.hidden = !company.textContent.toLowerCase().includes(value.trim().toLowerCase());
});
