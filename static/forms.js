// Sending one form keeps what was typed in the page's others, until this tab next draws them.
(() => {
  const PREFIX = "typed ";
  const NOT_KEPT = ["hidden", "password", "file", "submit", "button", "fieldset"];

  const stamps = () => [...document.querySelectorAll("main input[data-form]")];
  const keyOf = (stamp) => `${PREFIX}${location.pathname} ${stamp.dataset.form}`;
  const fieldsOf = (form) => [...form.elements].filter((f) => f.name && !NOT_KEPT.includes(f.type));
  const isTicked = (field) => field.type === "checkbox" || field.type === "radio";
  const nameOf = (field) => (isTicked(field) ? `${field.name}=${field.value}` : field.name);

  function stateOf(field) {
    if (field.options) return [...field.selectedOptions].map((option) => option.value);
    return isTicked(field) ? field.checked : field.value;
  }

  function setState(field, state) {
    if (field.options) for (const each of field.options) each.selected = state.includes(each.value);
    else field[isTicked(field) ? "checked" : "value"] = state;
  }

  const statesOf = (form) => fieldsOf(form).map((field) => [nameOf(field), stateOf(field)]);

  function typedIn(stamp) {
    if ("unsaved" in stamp.dataset) return statesOf(stamp.form);
    const untouched = stamp.form.cloneNode(true);
    HTMLFormElement.prototype.reset.call(untouched);
    const drawn = new Set(statesOf(untouched).map((entry) => JSON.stringify(entry)));
    return statesOf(stamp.form).filter((entry) => !drawn.has(JSON.stringify(entry)));
  }

  function keep(stamp, butFor) {
    const typed = typedIn(stamp).filter(([name]) => name !== butFor);
    if (typed.length) sessionStorage.setItem(keyOf(stamp), JSON.stringify([stamp.value, typed]));
  }

  function restore(stamp) {
    const kept = sessionStorage.getItem(keyOf(stamp));
    if (!kept) return;
    sessionStorage.removeItem(keyOf(stamp));
    const [earlierStamp, entries] = JSON.parse(kept);
    const typed = new Map(entries);
    stamp.value = earlierStamp; // so that the site still knows which version was edited
    for (const field of fieldsOf(stamp.form)) {
      if (typed.has(nameOf(field))) setState(field, typed.get(nameOf(field)));
    }
  }

  function forgetAll() {
    for (const key of Object.keys(sessionStorage)) {
      if (key.startsWith(PREFIX)) sessionStorage.removeItem(key);
    }
  }

  document.addEventListener("submit", ({ target }) => {
    if (target.closest(".topbar")) return forgetAll(); // signing out
    for (const stamp of stamps()) {
      if (stamp.form === target) sessionStorage.removeItem(keyOf(stamp));
      else keep(stamp);
    }
  });
  // Such a link leads to a page that fills in one field, and then returns to this one.
  document.addEventListener("click", ({ target }) => {
    const link = target.closest("a[data-comes-back-with]");
    if (link) for (const stamp of stamps()) keep(stamp, link.dataset.comesBackWith);
  });
  stamps().forEach(restore);
})();
