// Selecting rows of the inbox. Its forms work without this.
(() => {
  const rowBoxes = (within) => [...within.querySelectorAll('[form="selected"]')];

  const showSelection = () => {
    const count = document.getElementById("selected-count");
    if (count) count.value = rowBoxes(document).filter((box) => box.checked).length;
    for (const all of document.querySelectorAll("[data-select-section]")) {
      const boxes = rowBoxes(all.closest("section"));
      all.checked = boxes.length > 0 && boxes.every((box) => box.checked);
      all.indeterminate = !all.checked && boxes.some((box) => box.checked);
    }
  };

  document.addEventListener("change", ({ target }) => {
    if (target.matches("[data-select-section]")) {
      for (const box of rowBoxes(target.closest("section"))) box.checked = target.checked;
    }
    showSelection();
  });
  addEventListener("pageshow", showSelection);

  // One form has several actions, and Enter means the one beside the field.
  document.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing || !event.target.matches(".control :is(input, select)")) return;
    event.preventDefault();
    event.target.nextElementSibling.click();
  });
})();
