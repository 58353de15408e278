// Builds elements. Text only ever becomes a text node, so nothing that is said can be markup.

export const $ = (selector) => document.querySelector(selector);

/** `h("p.note", {title}, "text", child)`. Children that are false, null or "" are left out. */
export function h(name, ...parts) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  if (parts[0]?.constructor === Object) Object.assign(element, parts.shift());
  return fill(element, parts);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

/** For lists with one child a step: keeps the first ones, and adds the rest. */
export function extend(list, kept, children) {
  while (list.children.length > kept) list.lastChild.remove();
  list.append(...children);
  if (children.length) list.scrollTop = list.scrollHeight;
}

/** When a list gets less room, it is its top that goes out of sight, and not its latest child. */
export function anchorAtBottom(list) {
  let height = list.clientHeight;
  new ResizeObserver(() => {
    list.scrollTop += Math.max(0, height - list.clientHeight);
    height = list.clientHeight;
  }).observe(list);
}

/** One of flowbot's own messages, with what it puts in backticks set as code. */
export const prose = (text) => text.split(/`([^`]+)`/).map((part, n) => (n % 2 ? h("code", part) : part));
