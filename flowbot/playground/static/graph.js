// The flow's picture, with the path of the current session lit.

import { $, fill, h } from "./dom.js";
import { openDialog } from "./dialogs.js";
import { Viewport } from "./viewport.js";

const SMALLEST_READABLE = 0.68;
const FOLLOWING_SCALE = 0.9;

const canvas = $("#canvas");
const viewport = new Viewport(canvas);
let flow = null;
let followed = null;

const all = (selector) => [...canvas.querySelectorAll(selector)];
const boxOf = (name) => all(".node").find((box) => box.dataset.node === name);
const key = (...names) => JSON.stringify(names);

export function showGraph(view) {
  if (view.flow !== flow) draw(view.flow);
  if (!flow) return;
  const { session, chat } = view.played.at(-1) ?? {};
  const own = view.played.filter((played) => played.session === session && played.chat === chat);
  // Moving the clock also wakes other customers' chats. A trigger's visits belong to no chat.
  const visits = own.flatMap((played) => played.visits).filter((visit) => (visit.chat ?? chat) === chat);
  light(visits, view.at);
  followed = boxOf(view.at ?? visits.at(-1)?.node) ?? canvas.querySelector(".entry");
  follow();
}

/** Marks a node and offers what can be done with it. With no name, none is marked. */
export function selectNode(name) {
  const node = flow?.nodes.find((each) => each.name === name);
  for (const box of all(".node")) box.classList.toggle("selected", box.dataset.node === name);
  $("#node-card").hidden = !node;
  if (!node) return;
  const opens = (dialog) => ({ onclick: () => openDialog(dialog, { node: name }) });
  fill(
    $("#node-card"),
    h("span", h("bdi", name), h("small", `line ${node.line}`)),
    h("button", opens("start-dialog"), "Start here"),
    node.isFunc && h("button", opens("mock-dialog"), "Mock"),
  );
}

export function revealNode(name) {
  selectNode(name);
  const box = boxOf(name);
  const isAllShown = viewport.scale <= viewport.fittingScale && viewport.scale >= SMALLEST_READABLE;
  if (box) viewport.centre(box, isAllShown ? viewport.scale : Math.max(viewport.scale, FOLLOWING_SCALE));
}

function draw(next) {
  flow = next;
  fill(canvas, flow && new DOMParser().parseFromString(flow.graph, "image/svg+xml").documentElement);
  canvas.querySelector("title")?.remove();
  fill($("#node-names"), flow?.nodes.map((node) => h("option", { value: node.name })));
  selectNode(null);
}

function light(visits, at) {
  const nodes = new Set(visits.map((visit) => visit.node));
  const failed = new Set(visits.filter((v) => v.error && !v.target).map((visit) => visit.node));
  const routes = new Set(visits.map((visit) => key(visit.node, visit.route, visit.target)));
  const links = new Set(visits.map((visit) => key(visit.node, visit.target)));
  canvas.classList.toggle("has-path", visits.length > 0);
  for (const box of all(".node")) {
    box.classList.toggle("lit", nodes.has(box.dataset.node));
    box.classList.toggle("current", box.dataset.node === at);
    box.classList.toggle("failed", failed.has(box.dataset.node));
  }
  const entry = all('.edge[data-route="entry"]').find((edge) => edge.dataset.to === visits[0]?.node);
  for (const edge of all(".edge")) {
    const { from, route, to } = edge.dataset;
    edge.classList.toggle("lit", edge === entry || routes.has(key(from, route, to)));
  }
  for (const box of all(".ending, .jump")) {
    const { from, node, to } = box.dataset;
    box.classList.toggle("lit", links.has(key(from, node ?? to)));
  }
}

function follow() {
  if (!followed?.isConnected) return;
  if (viewport.isZoomed) viewport.centre(followed);
  else if (viewport.fittingScale >= SMALLEST_READABLE) viewport.fit();
  else viewport.centre(followed, FOLLOWING_SCALE);
}

new ResizeObserver(follow).observe(canvas);
canvas.onclick = ({ target }) => {
  const jump = target.closest(".jump");
  if (jump) revealNode(jump.dataset.to);
  else selectNode(target.closest(".node")?.dataset.node);
};
$("#find").oninput = ({ target }) => {
  const sought = target.value.trim().toLowerCase();
  const names = flow?.nodes.map((node) => node.name) ?? [];
  const exact = names.find((name) => name.toLowerCase() === sought);
  revealNode(sought && (exact ?? names.find((name) => name.toLowerCase().includes(sought))));
};
$("#zoom-in").onclick = () => viewport.zoom(1);
$("#zoom-out").onclick = () => viewport.zoom(-1);
$("#fit").onclick = () => viewport.fit();
