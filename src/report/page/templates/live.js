// Keeps a served page up to date, and sends what its buttons say.
"use strict";

// A new question's buttons wait this long, so that a click meant for the last one misses them.
const PAUSE_BEFORE_ANSWER = 700;
const RETRY = 500;
const title = document.title;
let stream;

// Makes `old` like `next`, and leaves the open folds, the focus and what is typed as they are.
function morph(old, next) {
  if (old.nodeName !== next.nodeName || old.id !== next.id) return old.replaceWith(next);
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.data !== next.data) old.data = next.data;
    return;
  }
  if (old.dataset.fixed && old.dataset.fixed === next.dataset.fixed) return;
  for (const name of new Set([...old.getAttributeNames(), ...next.getAttributeNames()])) {
    const value = next.getAttribute(name);
    if (["open", "tabindex", "disabled"].includes(name) || value === old.getAttribute(name)) continue;
    value === null ? old.removeAttribute(name) : old.setAttribute(name, value);
  }
  morphChildren(old, next);
}

function morphChildren(old, next) {
  const ids = new Set([...next.children].map((child) => child.id));
  for (const child of [...old.children]) if (child.id && !ids.has(child.id)) child.remove();
  const named = new Map([...old.children].map((child) => [child.id, child]));
  let place = old.firstChild;
  for (const child of [...next.childNodes]) {
    const twin = child.id ? named.get(child.id) : place?.id ? null : place;
    if (!twin) {
      old.insertBefore(child, place);
      continue;
    }
    while (place && place !== twin) place = removed(place);
    if (!place) old.append(twin);
    place = twin.nextSibling;
    morph(twin, child);
  }
  while (place) place = removed(place);
}

// Removes a node, and gives the one after it.
function removed(node) {
  const next = node.nextSibling;
  node.remove();
  return next;
}

const isRunning = () => document.querySelector("#page[data-running]") !== null;

// How far the story's end lies below what can be seen of the page.
function storyOverhang() {
  const [story, dock] = ["#story", ".dock"].map((part) => document.querySelector(part));
  return story ? story.getBoundingClientRect().bottom + dock.offsetHeight + 16 - innerHeight : 0;
}

// A reader at the story's end is kept there, and is taken to the receipt when the run ends.
function show(parts) {
  const overhang = storyOverhang();
  const isFollowing = isRunning() && overhang < 40 && (overhang > -40 || scrollY === 0);
  for (const html of parts) {
    const holder = document.createElement("template");
    holder.innerHTML = html;
    const part = holder.content.firstElementChild;
    morph(document.getElementById(part.id), part);
  }
  filterItems();
  meetQuestion();
  if (isFollowing) isRunning() ? scrollBy(0, Math.max(storyOverhang(), 0)) : scrollTo(0, 0);
}

let metQuestion;
function meetQuestion() {
  const question = document.querySelector(".question");
  document.title = question ? `Waiting for you · ${title}` : title;
  if (!question || question === metQuestion) return;
  metQuestion = question;
  disable(question, true);
  setTimeout(() => disable(question, false), PAUSE_BEFORE_ANSWER);
  if (!document.activeElement.matches("input, textarea")) {
    question.querySelector("h2").focus({ preventScroll: true });
  }
}

function disable(form, isDisabled) {
  for (const button of form.querySelectorAll("button")) button.disabled = isDisabled;
}

// A browser allows few connections, so a tab that is out of sight keeps one only for a run under way.
function listen() {
  stream?.close();
  if (document.hidden && !isRunning()) return;
  const query = new URLSearchParams(location.search);
  query.set("seen", document.getElementById("page")?.dataset.version ?? "");
  query.set("find", document.querySelector("#filter [name=find]")?.value ?? "");
  query.set("failed", document.querySelector("#filter [name=failed]:checked") ? "on" : "");
  const own = (stream = new EventSource(`${document.body.dataset.stream}?${query}`));
  const offline = document.getElementById("offline");
  own.onopen = () => (offline.hidden = true);
  own.onmessage = ({ data }) => {
    show(JSON.parse(data));
    if (document.hidden && !isRunning()) own.close();
  };
  own.onerror = () => {
    own.close();
    offline.hidden = false;
    setTimeout(() => stream === own && listen(), RETRY);
  };
}

async function send(form, button) {
  const said = document.getElementById("said");
  const body = new URLSearchParams(new FormData(form, button));
  const action = button.getAttribute("formaction") ?? form.getAttribute("action");
  disable(form, true);
  said.textContent = "";
  try {
    const response = await fetch(action, { method: "POST", body });
    if (response.headers.has("Location")) return location.assign(response.headers.get("Location"));
    said.textContent = (await response.text()).trim();
    if (response.ok && action === "answer") return;
  } catch {
    said.textContent = "runner cannot be reached. Is `runner ui` still running?";
  }
  disable(form, false);
}

addEventListener("submit", (event) => {
  event.preventDefault();
  send(event.target, event.submitter ?? event.target.querySelector("button"));
});
// The second click of a double click presses nothing, however slow it is.
addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("form button")) event.preventDefault();
  if (event.target.matches(".dock #said") && getSelection().isCollapsed) event.target.textContent = "";
});
let typing;
addEventListener("input", ({ target }) => {
  clearTimeout(typing);
  if (target.closest("#filter")) typing = setTimeout(listen, 200);
});
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
document.addEventListener("visibilitychange", listen);
meetQuestion();
listen();
