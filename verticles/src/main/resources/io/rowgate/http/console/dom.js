/** Builds the page from nodes and text, so that data is never read as markup. */

export const byId = (id) => document.getElementById(id);

/** An element with these properties and children. Strings become text. */
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export const badge = (text, tone = "") => element("span", { className: `badge ${tone}` }, text);

/** Makes a handler that shows its failure in `place`, and clears the last one. */
export function reporting(place, action) {
  return async (event) => {
    event?.preventDefault();
    place.textContent = "";
    try {
      await action();
    } catch (failure) {
      place.textContent = failure.message;
    }
  };
}
