/** Waiting, for the loops that keep the page current. */

export const pause = (millis) => new Promise((resolve) => setTimeout(resolve, millis));

/** Resolves once this tab can be seen. A hidden tab asks the gateway for nothing. */
export async function visible() {
  while (document.hidden) {
    await new Promise((resolve) => {
      document.addEventListener("visibilitychange", resolve, { once: true });
    });
  }
}

export async function repeat(millis, action) {
  for (;;) {
    await visible();
    await action();
    await pause(millis);
  }
}
