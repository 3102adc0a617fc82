/** Requests to the gateway that served this page. */

import { parseExactly } from "./values.js";

const KEY_ITEM = "rowgate-key";

export class ApiError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const hasKey = () => Boolean(sessionStorage.getItem(KEY_ITEM));

export const setKey = (key) => sessionStorage.setItem(KEY_ITEM, key);

/** Gives a successful response, or throws an ApiError whose status is 0 if there was none. */
export async function send(path, { headers = {}, ...options } = {}) {
  const key = hasKey() ? { Authorization: `Bearer ${sessionStorage.getItem(KEY_ITEM)}` } : {};
  const response = await fetch(path, { ...options, headers: { ...headers, ...key } }).catch(() => {
    throw new ApiError(0, "Rowgate cannot be reached");
  });
  if (response.ok) return response;
  // A proxy's error is not JSON.
  const error = await response.json().catch(() => ({}));
  throw new ApiError(response.status, error.message ?? `The reply was ${response.status}`);
}

export const get = async (name) => (await send(`api/v1/${name}`)).json();

export async function post(name, body) {
  const response = await send(`api/v1/${name}`, {
    method: "POST",
    // The page may talk to this node alone, so it must not be sent to a key's owner.
    headers: { "X-CppPools-Fallback": "1" },
    body: JSON.stringify(body),
  });
  return parseExactly(await response.text());
}
