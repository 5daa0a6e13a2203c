// Runs before Streamlit's own script, so that the first connection already says whose it is.
(() => {
  const bytes = crypto.getRandomValues(new Uint8Array(32));
  const fresh = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  let memory = {};
  try {
    localStorage.classifierKey ??= fresh;
    memory = localStorage;
  } catch {
    memory.classifierKey = fresh; // storage is blocked, so the study lasts as long as this page
  }
  const key = memory.classifierKey;
  window.rememberStudy = (held) => (memory.classifierHeld = held);

  let hasConnected = false;
  window.WebSocket = class extends WebSocket {
    constructor(url, protocols = []) {
      // A page cannot set headers on a WebSocket. Streamlit passes its own tokens this way too.
      const held = memory.classifierHeld === "true" ? ["held-a-study"] : [];
      super(url, [protocols, `key.${key}`, held].flat());
      this.addEventListener("open", () => {
        // Streamlit would go on showing the old page, whatever has become of the study.
        if (hasConnected) location.reload();
        hasConnected = true;
      });
    }
  };
})();
