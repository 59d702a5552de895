// A filter applies as soon as it is chosen. Its form works without this.
(() => {
  const FOCUS = "focused filter";
  let isStepping = false; // through a closed list, where each arrow key or letter fires a change
  let waiting = null;

  function apply(form, toFocus) {
    waiting = null;
    sessionStorage.setItem(FOCUS, toFocus?.form === form ? toFocus.name : "");
    form.requestSubmit();
  }

  document.addEventListener("pointerdown", () => (isStepping = false));
  document.addEventListener("keydown", (event) => {
    // The keys that open a list do not step, and what is then picked from it applies at once.
    isStepping = event.target.matches("select") && !["Enter", " "].includes(event.key) && !event.altKey;
    if (event.key !== "Enter" || event.target !== waiting) return;
    event.preventDefault();
    apply(waiting.form, waiting);
  });
  document.addEventListener("change", ({ target }) => {
    if (!target.matches(".filters :is(select, [type=checkbox])")) return;
    if (isStepping) waiting = target;
    else apply(target.form, target);
  });
  document.addEventListener("focusout", ({ target, relatedTarget }) => {
    if (target === waiting) apply(target.form, relatedTarget);
  });

  // After Back, the browser fills in what was last chosen, which is not what this page shows.
  addEventListener("pageshow", ({ persisted }) => {
    const name = sessionStorage.getItem(FOCUS);
    sessionStorage.removeItem(FOCUS);
    const isBack = persisted || performance.getEntriesByType("navigation")[0]?.type === "back_forward";
    for (const form of document.querySelectorAll("form.filters")) {
      if (isBack) setTimeout(() => form.reset());
      else if (name) form.elements[name]?.focus?.({ preventScroll: true });
    }
  });
})();
