/** Asks for the caller's key. */

import { hasKey, setKey } from "./api.js";
import { byId } from "./dom.js";

export function askForKey(refusal) {
  byId("key-problem").textContent = refusal && hasKey() ? refusal.message : "";
  byId("key-dialog").showModal();
}

byId("change-key").onclick = () => askForKey();

byId("key-form").onsubmit = (event) => {
  event.preventDefault();
  setKey(byId("key").value.trim());
  // Nothing that the last key could see stays on the page.
  location.reload();
};
