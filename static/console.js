// The console's keys, its theme switch and glossary chips. Everything else is links, forms and htmx.
"use strict";

function remember(name, value) {
  document.cookie = `${name}=${encodeURIComponent(value)}; path=/; max-age=31536000; samesite=lax`;
}

function switchTheme() {
  const root = document.documentElement;
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
  remember("theme", root.dataset.theme);
}

function moveAmongRows(step) {
  const rows = [...document.querySelectorAll("main tbody tr")].filter((row) => row.offsetParent && row.querySelector("a"));
  const now = rows.findIndex((row) => row.contains(document.activeElement));
  rows[Math.min(Math.max(now + step, 0), rows.length - 1)]?.querySelector("a").focus();
}

// The textarea keeps the value, a term a line. The chips are only how it is shown and typed.
function makeChips(textarea) {
  const box = Object.assign(document.createElement("div"), { className: "chips" });
  const entry = Object.assign(document.createElement("input"), { id: textarea.id, autocomplete: "off" });
  let terms = textarea.value.split("\n").filter((term) => term.trim());

  function draw() {
    box.querySelectorAll("button").forEach((chip) => chip.remove());
    for (const term of terms) {
      const chip = Object.assign(document.createElement("button"), { type: "button", className: "chip", textContent: `${term} ×` });
      chip.setAttribute("aria-label", `${textarea.dataset.chips} ${term}`);
      chip.addEventListener("click", () => {
        change(terms.filter((other) => other !== term));
        entry.focus();
      });
      entry.before(chip);
    }
  }

  // What is still being typed counts too, so that saving never loses it.
  const withTyped = () => [...new Set([...terms, ...entry.value.split(/[,，]/).map((term) => term.trim())])].filter(Boolean);
  const store = () => (textarea.value = withTyped().join("\n"));

  function change(next) {
    terms = next;
    store();
    draw();
    textarea.dispatchEvent(new Event("input", { bubbles: true }));
  }

  entry.addEventListener("input", store);
  entry.addEventListener("keydown", (event) => {
    if (event.isComposing || event.ctrlKey || event.metaKey) return;
    if (["Enter", ",", "，"].includes(event.key)) {
      event.preventDefault();
      const next = withTyped();
      entry.value = "";
      change(next);
    }
  });
  textarea.addTerm = (term) => change([...new Set([...terms, term])]);
  textarea.removeAttribute("id");
  textarea.hidden = true;
  box.append(entry);
  textarea.after(box);
  draw();
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    const form = event.target.closest("form");
    event.preventDefault();
    form?.querySelector("button.primary")?.click();
  } else if (!event.target.matches("input:not([type=checkbox]), textarea, select") && !(event.ctrlKey || event.metaKey || event.altKey)) {
    const action = {
      "/": () => document.getElementById("search")?.select(),
      "?": () => document.getElementById("keys").togglePopover(),
      j: () => moveAmongRows(1),
      k: () => moveAmongRows(-1),
    }[event.key];
    if (action) event.preventDefault();
    action?.();
  }
});

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-theme-switch]")) switchTheme();
  if (target.matches("[data-add-term]")) target.form.querySelector("[data-chips]").addTerm(target.dataset.addTerm);
});

document.querySelectorAll("textarea[data-chips]").forEach(makeChips);
remember("timezone", Intl.DateTimeFormat().resolvedOptions().timeZone);
