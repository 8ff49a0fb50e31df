// While a sent form waits for its answer, show how far the work is, with a button to cancel it.
(() => {
  const address = document.currentScript.dataset.address;
  const panel = Object.assign(document.createElement("div"), { className: "under-way" });
  panel.setAttribute("role", "status");
  let timer;

  async function redraw() {
    const answer = await fetch(address, { redirect: "error" }).catch(() => null);
    if (!answer?.ok) return;
    const fresh = new DOMParser().parseFromString(await answer.text(), "text/html").body;
    const kindOf = (part) => [...part.querySelectorAll("form")].map((f) => f.action + f.length);
    if (String(kindOf(fresh)) !== String(kindOf(panel))) {
      return panel.replaceChildren(...fresh.children);
    }
    // The buttons stay, so that one keeps its focus and a click on it is not lost.
    const moving = (part) => [...part.querySelectorAll("progress, .step")];
    const latest = moving(fresh);
    moving(panel).forEach((old, place) => old.replaceWith(latest[place]));
  }

  function stop() {
    clearInterval(timer);
    panel.remove();
  }

  // Sent as usual, it would leave the page, which is still to get its own answer.
  panel.addEventListener("submit", (event) => {
    event.preventDefault();
    event.stopPropagation();
    const body = new FormData(event.target);
    fetch(event.target.action, { method: "POST", body, redirect: "manual" }).then(redraw);
  });

  document.addEventListener("submit", (event) => {
    if (event.defaultPrevented || event.target.method !== "post") return;
    stop();
    document.querySelector("main").append(panel);
    timer = setInterval(redraw, 1000);
  });
  window.addEventListener("pagehide", stop);
})();
