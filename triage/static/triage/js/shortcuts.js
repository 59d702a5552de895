// The inbox by keyboard alone. triage/inbox/shortcuts.html lists the keys.
(() => {
  const PLACE = "inbox row";
  const help = document.getElementById("shortcuts");
  const rows = () => [...document.querySelectorAll(".queue li.line")];
  const current = () => document.activeElement.closest("li.line");

  function goTo(place) {
    const all = rows();
    const link = all[Math.max(0, Math.min(place, all.length - 1))]?.querySelector("a.name");
    link?.focus({ preventScroll: true });
    link?.scrollIntoView({ block: "center" });
  }

  // In the selection's form if any row is ticked, and otherwise in the row's own.
  function decide(control) {
    const ticked = document.querySelector('[form="selected"]:checked');
    const menu = current()?.querySelector("details.act");
    if (!ticked && menu) menu.open = true;
    (ticked ? document.getElementById("selected") : menu)?.querySelector(control).focus();
  }

  const actions = {
    j: () => goTo(rows().indexOf(current()) + 1),
    k: () => goTo(rows().indexOf(current()) - 1),
    x: () => current()?.querySelector('[form="selected"]')?.click(),
    s: () => decide("[name=days]"),
    t: () => decide("[name=reference]"),
    a: () => decide("[name=user]"),
    n: () => decide("[name=text]"),
    "?": () => help?.showModal(),
  };

  document.addEventListener("keydown", (event) => {
    const isTyping = event.target.matches("input:not([type=checkbox]), textarea, select");
    if (!actions[event.key] || isTyping || event.ctrlKey || event.metaKey || event.altKey || help?.open) return;
    event.preventDefault();
    actions[event.key]();
  });
  document.querySelector("[data-shortcuts]")?.addEventListener("click", actions["?"]);

  // A decision reloads the page, and the next row moves up into the same place.
  let byKeyboard = false;
  document.addEventListener("keydown", () => (byKeyboard = true), true);
  document.addEventListener("pointerdown", () => (byKeyboard = false));
  document.addEventListener("submit", ({ target }) => {
    if (byKeyboard && target.closest(".queue")) sessionStorage.setItem(PLACE, rows().indexOf(target.closest("li.line")));
  });
  addEventListener("pageshow", () => {
    const place = sessionStorage.getItem(PLACE);
    sessionStorage.removeItem(PLACE);
    if (place !== null) goTo(Number(place));
  });
})();
