// Builds elements. Text only ever becomes text nodes, and the page's policy forbids any other way.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith('on')) {
      element[name] = value;
    } else if (name === 'style') {
      Object.assign(element.style, value);
    } else if (value !== false && value != null) {
      element.setAttribute(name, value === true ? '' : value);
    }
  }
  element.append(...present(children));
  return element;
}

const present = (children) =>
  [children].flat(Infinity).filter((child) => child != null && child !== false && child !== '');

export const html = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

/** Gives an element new content in place, so that focus, selection and scrolling survive. */
export function redraw(parent, content) {
  patchChildren(parent, [...html('div', null, content).childNodes]);
}

function patchChildren(parent, wanted) {
  const current = [...parent.childNodes];
  current.slice(wanted.length).forEach((node) => node.remove());
  wanted.forEach((node, i) => (current[i] ? patch(current[i], node) : parent.append(node)));
}

function patch(old, node) {
  // An element with another key is another thing, and must not inherit a focus or a click.
  if (old.nodeName !== node.nodeName || old.dataset?.key !== node.dataset?.key) {
    old.replaceWith(node);
  } else if (node.nodeType === Node.TEXT_NODE) {
    if (old.data !== node.data) old.data = node.data;
  } else {
    const usersOwn = ['open', 'aria-disabled'];
    for (const name of old.getAttributeNames()) {
      if (!node.hasAttribute(name) && !usersOwn.includes(name)) old.removeAttribute(name);
    }
    for (const { name, value } of node.attributes) {
      if (name === 'style') old.style.cssText = node.style.cssText;
      else if (old.getAttribute(name) !== value) old.setAttribute(name, value);
    }
    old.onclick = node.onclick;
    old.onchange = node.onchange;
    patchChildren(old, [...node.childNodes]);
  }
}
