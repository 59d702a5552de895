// The search box in the top bar. Its button works without this.
(() => {
  const form = document.getElementById("site-search");
  if (!form) return;
  const box = form.elements.q;
  const LONGEST_ADDRESS = 2000; // proxies refuse long ones

  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.ctrlKey || event.metaKey) return;
    if (event.target.matches("input:not([type=checkbox], [type=radio]), textarea, select")) return;
    event.preventDefault();
    box.focus();
    box.select();
  });

  box.addEventListener("keydown", (event) => {
    if (event.key === "Escape") box.blur();
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  });

  // Only someone who is signed in has a token to post with.
  form.addEventListener("submit", () => {
    const isLong = new URLSearchParams({ q: box.value }).toString().length > LONGEST_ADDRESS;
    form.method = isLong && form.dataset.token ? "post" : "get";
  });
  form.addEventListener("formdata", ({ formData }) => {
    for (const [name, value] of [...formData]) if (!value) formData.delete(name);
    if (form.method === "post") formData.set("csrfmiddlewaretoken", form.dataset.token);
  });
})();
