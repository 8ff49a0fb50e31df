// A second click would cancel the first's answer, and with it the cookie that signs someone in.
(() => {
  const PAUSE = 5000; // a download leaves the page as it is, so the pause must end
  let last = {};

  addEventListener("submit", (event) => {
    if (event.defaultPrevented || event.target.getAttribute("method") !== "post") return;
    const { target, submitter, timeStamp } = event;
    const content = JSON.stringify([...new FormData(target)]);
    const isSame = target === last.target && submitter === last.submitter && content === last.content;
    if (isSame && timeStamp - last.timeStamp < PAUSE) event.preventDefault();
    else last = { target, submitter, timeStamp, content };
  });
  addEventListener("pagehide", () => (last = {}));
})();
