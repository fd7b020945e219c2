// One report's stories and redline, drawn from the page's data. A filing's words become text nodes, and never HTML.
const FIRST_STORIES = 20;
const panel = document.getElementById("comparison");
const stored = (id) => JSON.parse(document.getElementById(id).textContent);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat(Infinity).filter(Boolean));
  return made;
}

function sentencesOf(accession, item) {
  return stored(`text/${accession}/${item}`).flatMap(([heading, ...texts], paragraph) =>
    texts.map((text, index) => ({ text, heading: heading ?? "", paragraph, lead: texts[index - 1] })),
  );
}

function loadComparison(report, item) {
  const data = stored(`changes/${report}/${item}`);
  const [now, before] = [report, data.prior].map((accession) => sentencesOf(accession, item));
  const lines = data.lines.map(([id, priorId, change, ...runs]) => ({
    name: id === null ? `r${priorId}` : `s${id}`,
    paragraph: id === null ? `r${before[priorId].paragraph}` : `s${now[id].paragraph}`,
    ...{ change, runs, now: now[id], was: before[priorId], heading: (now[id] ?? before[priorId]).heading },
  }));
  // A sentence that was removed from the middle of a paragraph stays in it.
  lines.forEach((line, index) => {
    const earlier = lines[index - 1];
    if (!line.now && earlier?.was?.paragraph === line.was.paragraph) line.paragraph = earlier.paragraph;
  });
  const named = new Map(lines.map((line) => [line.name, line]));
  const stories = data.stories.map(([kind, events, isGrave, signals], index) => ({
    ...{ rank: index + 1, kind, events, isGrave },
    signals: signals.map(([name, reasons, amount, leans, marks, priorMarks]) =>
      Object.assign(named.get(name), { reasons, amount, leans, marks, priorMarks }),
    ),
  }));
  return { ...data, key: `${report}/${item}`, lines, stories };
}

// The marks are triples of a start, an end and a level. They count code points, as Python does.
function shaded(text, marks) {
  const [letters, pieces] = [[...text], []];
  let done = 0;
  for (let at = 0; at < marks.length; at += 3) {
    const [start, end, level] = marks.slice(at, at + 3);
    pieces.push(letters.slice(done, start).join(""), element("mark", { className: `m${level}` }, letters.slice(start, end).join("")));
    done = end;
  }
  return [pieces, letters.slice(done).join("")];
}

function redlined({ change, now, was, runs }) {
  if (!now) return element("del", {}, was.text);
  if (change === "new") return element("ins", {}, now.text);
  if (!runs.length) return now.text;
  const [old, fresh, pieces] = [was.text.split(" "), now.text.split(" "), []];
  let [oldDone, done] = [0, 0];
  for (let at = 0; at < runs.length; at += 3) {
    const [oldStart, start, size] = runs.slice(at, at + 3);
    if (oldStart > oldDone) pieces.push(element("del", {}, old.slice(oldDone, oldStart).join(" ")), " ");
    if (start > done) pieces.push(element("ins", {}, fresh.slice(done, start).join(" ")), " ");
    if (size) pieces.push(fresh.slice(start, start + size).join(" "), " ");
    [oldDone, done] = [oldStart + size, start + size];
  }
  return pieces;
}

// The lines as paragraphs under their headings. Those of the chosen story stand out.
function passages(lines, story, link) {
  const blocks = [];
  lines.forEach((line, index) => {
    const earlier = lines[index - 1];
    if (line.heading && line.heading !== earlier?.heading) blocks.push(element("h3", {}, line.heading));
    if (line.paragraph !== earlier?.paragraph || line.heading !== earlier.heading) blocks.push(element("p"));
    const sentence = element("span", { className: story?.signals.includes(line) ? "chosen" : "" }, redlined(line));
    blocks.at(-1).append(sentence, " ", link?.(line) ?? "");
  });
  return element("div", { className: "redline" }, blocks);
}

function sideBySide(signal) {
  const side = (label, sentence, marks) => {
    const lead = signal.leans && sentence.lead && element("span", { className: "note" }, `${sentence.lead} `);
    const quote = element("blockquote", { className: label }, lead, shaded(sentence.text, marks));
    quote.dataset.label = label;
    return quote;
  };
  const was = signal.change !== "new" && side(signal.now ? "was" : "gone", signal.was, signal.priorMarks);
  return element("div", { className: "sides" }, was, signal.now && side(was ? "now" : "new", signal.now, signal.marks));
}

function storyCard(comparison, story, lead, isOpen, state) {
  const name = story.signals[0].name;
  const title = (story.events.length ? story.events : [story.kind]).filter(Boolean).join(" · ") || "change";
  const more = story.signals.filter((signal) => signal !== lead);
  const head = element("p", {},
    element("b", { className: story.isGrave ? "grave" : "" }, `${story.rank}. ${title[0].toUpperCase()}${title.slice(1)}`), " ", lead.reasons, " ",
    lead.amount && element("span", { className: "tag amount" }, lead.amount), " ", element("span", { className: "note" }, lead.heading));
  const label = isOpen ? "Fold" : `Unfold${more.length ? `: ${more.length} more sentence${more.length > 1 ? "s" : ""}` : " its paragraph"}`;
  const toggle = element("a", { href: address({ ...state, story: isOpen ? "" : name }), className: "controls unfold", ariaExpanded: isOpen }, label);
  const card = element("article", { className: isOpen ? "story open" : "story" }, head, sideBySide(lead), toggle);
  if (isOpen) {
    const paragraphs = new Set(story.signals.map((signal) => signal.paragraph));
    const inFull = address({ report: state.report, item: state.item, view: "redline", story: name });
    card.append(...more.map(sideBySide), passages(comparison.lines.filter((line) => paragraphs.has(line.paragraph)), story));
    card.append(element("a", { href: inFull, className: "controls" }, "Show it in the whole text"));
  }
  return card;
}

function storyList(comparison, fits, chosen, state) {
  const fitting = comparison.stories.filter((story) => story === chosen || story.signals.some(fits));
  const shown = fitting.filter((story, index) => state.all || index < FIRST_STORIES || story === chosen);
  const cards = shown.map((story) => storyCard(comparison, story, story.signals.find(fits) ?? story.signals[0], story === chosen, state));
  const rest = shown.length < fitting.length && element("a", { href: address({ ...state, all: 1 }), className: "controls" }, "Show all");
  return [cards, element("p", { className: "note" }, `${shown.length} of ${fitting.length} stories. `, rest)];
}

function wholeText(comparison, fits, chosen, state) {
  const leads = new Map(comparison.stories.slice(0, FIRST_STORIES).map((story) => [story.signals[0], story.rank]));
  const link = (line) => leads.has(line) &&
    element("a", { className: "tag", href: address({ report: state.report, item: state.item, story: line.name }) }, `story ${leads.get(line)}`);
  const key = element("p", { className: "note" }, "Added text is underlined, and removed text is struck through.");
  return [key, passages(comparison.lines.filter(fits), chosen, (line) => link(line) || null)];
}

let comparison;

function drawComparison(asked, view) {
  const { elements } = panel.querySelector("form");
  const [report, item] = choose(elements.section, `${asked.report}/${asked.item ?? elements.section.value.split("/")[1]}`).split("/");
  if (comparison?.key !== `${report}/${item}`) {
    comparison = loadComparison(report, item);
    const headings = [...new Set(comparison.lines.map((line) => line.heading).filter(Boolean))];
    elements.heading.replaceChildren(new Option("all", ""), ...headings.map((heading) => new Option(heading, heading)));
  }
  const [heading, only] = [choose(elements.heading, asked.heading), asked.only?.split(",") ?? []];
  const isUnder = (line) => !heading || line.heading === heading;
  const fits = (line) => isUnder(line) && (!only.length || only.includes(line.change));
  elements.view.value = view;
  for (const box of elements.only) {
    box.checked = only.includes(box.value);
    box.nextElementSibling.value = comparison.lines.filter((line) => isUnder(line) && line.change === box.value).length;
  }
  const isLacking = Boolean(asked.report) && `${asked.report}/${asked.item ?? item}` !== comparison.key;
  const name = isLacking ? undefined : asked.story;
  panel.querySelector(".lacking").hidden = !isLacking;
  const chosen = comparison.stories.find((story) => story.signals.some((signal) => signal.name === name));
  const [source, url] = comparison.source;
  panel.querySelector("h2").textContent = comparison.title;
  panel.querySelector(".source").replaceChildren(source, ...(url ? [" · ", element("a", { href: url, rel: "noreferrer" }, "on EDGAR")] : []));
  panel.querySelector(".suspect").hidden = !comparison.suspect;
  const content = (view === "redline" ? wholeText : storyList)(comparison, fits, chosen, { ...asked, report, item });
  const focused = all(".unfold", panel).indexOf(document.activeElement);
  panel.querySelector(".content").replaceChildren(...content.flat());
  all(".unfold", panel)[focused]?.focus({ preventScroll: true });
  const target = panel.querySelector(view === "redline" ? ".chosen" : ".open");
  const top = target?.getBoundingClientRect().top;
  if (target && (top < 0 || top > innerHeight / 2)) target.scrollIntoView({ block: view === "redline" ? "center" : "start" });
}

panel?.querySelector("form").addEventListener("change", ({ target, currentTarget: { elements } }) => {
  const [report, item] = elements.section.value.split("/");
  const only = [...elements.only].filter((box) => box.checked).map((box) => box.value).join();
  const kept = target === elements.section ? {} : { heading: elements.heading.value };
  const story = target.name === "view" && addressed().story;
  go({ report, item, view: elements.view.value === "redline" && "redline", only, ...kept, story });
});
