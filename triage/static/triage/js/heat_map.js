// A heat map or a strip of results is one tab stop, and arrow keys move inside it. Each cell says its numbers.
(() => {
  const tip = Object.assign(document.createElement("div"), { className: "tip", hidden: true, ariaHidden: "true" });
  document.body.append(tip);

  function describe({ target }) {
    const cell = target.closest("a:is([aria-label], [aria-description])");
    tip.hidden = !cell;
    if (!cell) return;
    tip.textContent = cell.getAttribute("aria-description") ?? cell.ariaLabel;
    const box = cell.getBoundingClientRect();
    const rightmost = document.documentElement.clientWidth - tip.offsetWidth - 8;
    const left = Math.max(8, Math.min(box.left + (box.width - tip.offsetWidth) / 2, rightmost));
    tip.style.translate = `${left + scrollX}px ${box.top + scrollY - tip.offsetHeight - 6}px`;
  }

  // The next link in a direction, past any cells that have no data.
  function neighbour(link, key) {
    const row = link.closest("tr, .strip");
    const links = [...row.querySelectorAll("a")];
    const place = links.indexOf(link);
    const sideways = { ArrowLeft: links[place - 1], ArrowRight: links[place + 1], Home: links[0], End: links.at(-1) };
    if (key in sideways) return sideways[key];
    const step = { ArrowUp: "previousElementSibling", ArrowDown: "nextElementSibling" }[key];
    if (!step || !row.cells) return null;
    const column = link.parentElement.cellIndex;
    for (let other = row[step]; other; other = other[step]) {
      const found = other.cells[column]?.querySelector("a");
      if (found) return found;
    }
    return null;
  }

  for (const area of document.querySelectorAll(".heat-map tbody, .night-grid .months, .strip")) {
    const links = [...area.querySelectorAll("a")];
    let current = area.matches(".strip, .months") ? links.at(-1) : links[0];
    for (const link of links) link.tabIndex = link === current ? 0 : -1;

    area.addEventListener("focusin", (event) => {
      current.tabIndex = -1;
      current = event.target;
      current.tabIndex = 0;
      describe(event);
    });
    area.addEventListener("mouseover", describe);
    for (const name of ["mouseleave", "focusout"]) area.addEventListener(name, () => (tip.hidden = true));
    area.addEventListener("keydown", (event) => {
      if (event.key === "Escape") tip.hidden = true;
      const next = !event.altKey && !event.metaKey && neighbour(event.target, event.key);
      if (!next) return;
      event.preventDefault();
      next.focus();
    });
  }
})();
