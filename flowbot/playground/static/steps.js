// Each node that ran, with its params, its result and the route that it took.

import { $, extend, h } from "./dom.js";
import { revealNode } from "./graph.js";
import { counted, isEmpty, summary, tree } from "./values.js";

export function showSteps(view) {
  extend($("#steps"), view.kept, view.played.slice(view.kept).map(group));
}

function group({ step, time, visits, log, earlierVisits }) {
  return h(
    "div.group",
    h("h3", h("bdi", summary(step)), h("time", time)),
    earlierVisits > 0 && h("p.hint", `${counted(earlierVisits, "node")} not shown`),
    visits.map(row),
    log.map((line) => h("p.log", line)),
  );
}

function row(visit) {
  const { node, route, target, error, source, holes } = visit;
  const outcome = route === "wait" ? "waits" : `→ ${target ?? "fails"}`;
  const heading = h(
    "summary",
    { onclick: () => revealNode(node) },
    h("bdi.name", node),
    source && h("span.tag", source),
    holes.length > 0 && h("span.tag.warning", "empty template"),
    h(`span.outcome.${route === "on_failure" ? "on-failure" : ""}`, outcome),
  );
  const element = h(error && !target ? "details.failed" : "details", heading);
  element.addEventListener("toggle", () => element.append(facts(visit)), { once: true });
  return element;
}

function facts({ kind, line, params, result, route, error, holes }) {
  const rows = {
    node: `${kind}, line ${line}`,
    params: !isEmpty(params) && tree(params),
    result: result !== undefined && tree(result),
    route,
    why: error,
    empty: holes.join(", "),
  };
  const shown = Object.entries(rows).filter(([, value]) => value);
  return h("dl", shown.map(([name, value]) => [h("dt", name), h("dd", value)]));
}
