// Conveniences on top of ordinary links and forms, which all work without them.
(() => {
  const openMenus = () => document.querySelectorAll("details.menu[open]");

  document.addEventListener("click", async ({ target }) => {
    for (const menu of openMenus()) if (!menu.contains(target)) menu.open = false;

    // <button data-copy="id of the element that has the text">, or <button data-copy-text="the text">
    const button = target.closest("[data-copy], [data-copy-text]");
    if (!button) return;
    const source = document.getElementById(button.dataset.copy);
    const text = button.dataset.copyText ?? source.value ?? source.textContent;
    // Plain HTTP has no clipboard.
    if (!navigator.clipboard) return source ? getSelection().selectAllChildren(source) : prompt("Copy this:", text);
    await navigator.clipboard.writeText(text);
    button.textContent = "Copied";
  });

  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") {
      for (const menu of openMenus()) {
        menu.open = false;
        menu.querySelector("summary").focus();
      }
    }
  });

  document.addEventListener("change", ({ target }) => {
    // <input type="checkbox" data-select-all="name of the rows' boxes">
    if (target.dataset.selectAll) {
      for (const box of document.getElementsByName(target.dataset.selectAll)) box.checked = target.checked;
    }
  });

  // A double click sends a form once. The server cannot replay a sign-in, whose answer the browser would drop.
  const sentAt = new WeakMap();
  document.addEventListener("submit", (event) => {
    const form = event.target;
    if (event.defaultPrevented || form.getAttribute("method") !== "post") return;
    if (event.timeStamp - sentAt.get(form) < 1000) event.preventDefault();
    else sentAt.set(form, event.timeStamp);
  });

  // <button data-busy="Loading…">
  document.addEventListener("submit", ({ submitter }) => {
    if (!submitter?.dataset.busy) return;
    const label = submitter.textContent;
    // If it shrank, the second half of a double click would land on its neighbour.
    submitter.style.minWidth = `${submitter.offsetWidth}px`;
    const show = (textContent, disabled) => Object.assign(submitter, { textContent, disabled });
    setTimeout(() => show(submitter.dataset.busy, true)); // later, or its value would not be sent
    addEventListener("pageshow", () => show(label, false), { once: true });
  });

  // <div data-refresh="seconds"> is fetched anew after that long, and keeps the focus.
  (function keepFresh() {
    const part = document.querySelector("[data-refresh]");
    if (!part) return;
    setTimeout(async () => {
      try {
        if (document.hidden) return;
        const answer = await fetch(location.href, { headers: { "X-Refresh": "part" } });
        const fresh = new DOMParser().parseFromString(await answer.text(), "text/html").querySelector("[data-refresh]");
        if (!fresh) return location.reload(); // finished, signed out or an error: stale text must not pass for current
        if (part.matches(":active") || part.contains(getSelection().isCollapsed ? null : getSelection().anchorNode)) return;
        const focused = part.contains(document.activeElement) && document.activeElement.outerHTML;
        part.replaceWith(fresh);
        [...fresh.querySelectorAll("a, button")].find((each) => each.outerHTML === focused)?.focus({ preventScroll: true });
      } catch {
        // The site is restarting.
      } finally {
        keepFresh();
      }
    }, part.dataset.refresh * 1000);
  })();

  document.querySelector(".side-bar [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
})();
