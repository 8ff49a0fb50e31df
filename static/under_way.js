// While a sent form waits for its answer, show how far the work is, with a button to cancel it.
(() => {
  const address = document.currentScript.dataset.address;
  const panel = Object.assign(document.createElement("div"), { className: "under-way" });
  panel.setAttribute("role", "status");
  const IDLE_POLLS = 30; // a download leaves the page as it is, so the asking must end
  let timer, pollsLeft;

  async function redraw() {
    const answer = await fetch(address, { redirect: "error" }).catch(() => null);
    if (!answer?.ok) return;
    const fresh = new DOMParser().parseFromString(await answer.text(), "text/html").body;
    if (fresh.children.length) pollsLeft = IDLE_POLLS;
    else if (--pollsLeft <= 0) return stop();
    const kindOf = (part) => [...part.querySelectorAll("form")].map((f) => f.action + f.length);
    if (String(kindOf(fresh)) !== String(kindOf(panel))) {
      return panel.replaceChildren(...fresh.children);
    }
    // The buttons stay, so that one keeps its focus and a click on it is not lost.
    const moving = (part) => [...part.querySelectorAll("progress, .step")];
    const latest = moving(fresh);
    moving(panel).forEach((old, place) => {
      if (!old.isEqualNode(latest[place])) old.replaceWith(latest[place]); // or it is read out again
    });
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
    if (event.defaultPrevented || event.target.getAttribute("method") !== "post") return;
    stop();
    const sendsFile = [...new FormData(event.target).values()].some((value) => value.size);
    pollsLeft = sendsFile ? Infinity : IDLE_POLLS; // the work starts only when the file has arrived
    document.querySelector("main").append(panel);
    timer = setInterval(redraw, 1000);
  });
  window.addEventListener("pagehide", stop);
})();
