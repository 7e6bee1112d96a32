// What a report does besides being read. Without this, all of it can still be reached.
"use strict";

const ROWS_AT_ONCE = 25;
let rowsWanted = ROWS_AT_ONCE;

// Opens every fold on the way to a link's target, and marks `words` in it.
function reveal(hash, words) {
  const target = document.getElementById(hash.slice(1));
  if (!target) return;
  for (let fold = target.closest("details"); fold; fold = fold.parentElement.closest("details")) {
    fold.open = true;
  }
  if (words) target.querySelector(".long")?.setAttribute("open", "");
  const places = words ? placesOf(words, target) : [];
  CSS.highlights?.set("found", new Highlight(...places));
  target.tabIndex = -1;
  requestAnimationFrame(() => {
    target.focus({ preventScroll: true });
    target.scrollIntoView();
    const below = places[0]?.getBoundingClientRect().bottom - innerHeight / 2;
    if (below > 0) scrollBy(0, below);
  });
}

function placesOf(words, target) {
  const places = [];
  const texts = document.createTreeWalker(target, NodeFilter.SHOW_TEXT);
  for (let text; (text = texts.nextNode()); ) {
    if (text.parentElement.closest("summary, .label")) continue;
    for (let at = -1; (at = text.data.indexOf(words, at + 1)) >= 0; ) {
      if (/\d/.test((text.data[at - 1] ?? "") + (text.data[at + words.length] ?? ""))) continue;
      const place = new Range();
      place.setStart(text, at);
      place.setEnd(text, at + words.length);
      places.push(place);
    }
  }
  return places;
}

// A long conversation's call refers to an earlier one for its first messages.
function messagesOf(call) {
  let [messages, wanted] = [[], Infinity];
  while (call) {
    const own = [...call.querySelector(".messages").children];
    const reference = own[0].dataset.count ? own.shift() : null;
    const repeated = Number(reference?.dataset.count ?? 0);
    messages = [...own.slice(0, Math.max(wanted - repeated, 0)), ...messages];
    wanted = Math.min(wanted, repeated);
    call = wanted && document.querySelector(reference.querySelector("a").hash);
  }
  return messages;
}

function fillPrompt(call) {
  const prompt = call.querySelector(".messages");
  if (!prompt) return;
  prompt.replaceChildren(...messagesOf(call).map((message) => message.cloneNode(true)));
  call.querySelector(".copy").hidden = !navigator.clipboard;
}

async function copyPrompt(button) {
  const written = ({ children: [role, text] }) => `${role.textContent}:\n${text.textContent}`;
  await navigator.clipboard.writeText(messagesOf(button.closest(".call")).map(written).join("\n\n"));
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = "Copy the prompt"), 2000);
}

// A served page gets only the rows that match, and is told how many there are in all.
function filterItems() {
  const shown = document.getElementById("shown");
  if (!shown) return;
  const [find, failed] = document.querySelectorAll("#filter input");
  const words = find.value.toLowerCase().split(/\s+/);
  const has = (row, word) =>
    [...row.cells].slice(0, 3).some((cell) => cell.textContent.toLowerCase().includes(word));
  const fits = (row) =>
    shown.dataset.matching ||
    ((!failed.checked || row.className === "failed") && words.every((word) => has(row, word)));
  let count = 0;
  for (const row of document.querySelectorAll(".items tbody tr")) {
    row.hidden = !fits(row) || ++count > rowsWanted;
  }
  const [some, all] = [Math.min(count, rowsWanted), Number(shown.dataset.matching ?? count)];
  shown.textContent = all ? `Showing ${some} of ${all.toLocaleString("en")}` : "No item matches";
  document.getElementById("more").hidden = count <= rowsWanted;
}

addEventListener("click", ({ target }) => {
  const link = target.closest("a[href^='#']");
  if (link) reveal(link.hash, link.matches(".claim") ? link.textContent : link.dataset.find);
  if (target.matches(".copy")) copyPrompt(target);
  if (target.id === "more") {
    rowsWanted *= 4;
    filterItems();
  }
});
addEventListener("input", ({ target }) => target.closest("#filter") && filterItems());
addEventListener("toggle", ({ target }) => target.matches(".call[open]") && fillPrompt(target), true);
filterItems();
reveal(location.hash);
