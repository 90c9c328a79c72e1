// Typed text is kept in this tab until the server has saved it, in every form of the console and the admin.
"use strict";
(() => {
  const PREFIX = "draft:";
  const SENT = `${PREFIX}sent`;
  const SIGNED_OUT = "signed-out";
  // Hidden fields that say which state of the server's a form was opened on. Text must never come back without them.
  const STAMPS = ["version", "seen", "seal"];
  const PASSWORD_IN_URL = /:\/\/[^\s/:@]*:[^\s/@]+@/;
  const notes = document.getElementById("draft-notes");
  const user = notes.dataset.user;
  const firstValues = new WeakMap(); // a refused form is rendered with the typed text as its default

  const isTick = (field) => field.type === "checkbox";
  const isText = (field) => field.matches("textarea, input:not([type=checkbox], [type=hidden])");
  const valueOf = (field) => (isTick(field) ? field.checked : field.value);
  const formsIn = (root) => [root, ...root.querySelectorAll("form")].filter((form) => form.matches("form[method=post], form[hx-post]"));
  const fieldsOf = (form) =>
    [...form.querySelectorAll("input[name], textarea[name], select[name]")].filter(
      (field) => !field.matches("[type=password], [data-secret], [type=file], [type=submit], [type=radio], [multiple], [type=checkbox][required]"),
    );
  const nameOf = (field) => (isTick(field) ? `${field.name}=${field.value}` : field.name);

  function firstValueOf(field) {
    if (firstValues.has(field)) return firstValues.get(field);
    if (field.options) return ([...field.options].find((option) => option.defaultSelected) ?? field.options[0])?.value;
    return isTick(field) ? field.defaultChecked : field.defaultValue;
  }

  // `data-draft` tells apart forms that post to one address.
  function keyOf(form) {
    const address = new URL(form.getAttribute("hx-post") ?? form.getAttribute("action") ?? "", location.href);
    return PREFIX + JSON.stringify([user, address.pathname, form.dataset.draft]);
  }

  const read = (key) => JSON.parse(sessionStorage.getItem(key));

  function keep(form) {
    const fields = fieldsOf(form);
    const edited = fields.filter((field) => field.type !== "hidden" && valueOf(field) !== firstValueOf(field) && !PASSWORD_IN_URL.test(field.value));
    if (!user || !edited.some(isText)) return sessionStorage.removeItem(keyOf(form));
    const stampNames = [...STAMPS, ...edited.map((field) => `initial-${field.name}`)];
    const draft = {
      edits: edited.map((field) => ({ name: nameOf(field), value: valueOf(field), first: firstValueOf(field), isText: isText(field) })),
      stamps: fields.filter((field) => field.type === "hidden" && stampNames.includes(field.name)).map((field) => [field.name, field.value]),
    };
    sessionStorage.setItem(keyOf(form), JSON.stringify(draft));
  }

  // After a refusal the user has been told what changed, so the page's own stamps hold.
  function bringBack(form, wasRefused) {
    const draft = read(keyOf(form));
    if (!draft) return;
    const fields = new Map(fieldsOf(form).map((field) => [nameOf(field), field]));
    const stamps = wasRefused ? [] : draft.stamps.filter(([name, value]) => fields.has(name) && fields.get(name).value !== value);
    // Rows are known only by their number, which may be another row's by now.
    if (stamps.length && form.querySelector("[name$=-TOTAL_FORMS]")) return showApart(keyOf(form));
    const edits = draft.edits.filter(({ name }) => fields.has(name));
    const lacking = edits.filter(({ name, value }) => valueOf(fields.get(name)) !== value);
    for (const { name, first } of edits) firstValues.set(fields.get(name), first);
    for (const { name, value } of lacking) fields.get(name)[isTick(fields.get(name)) ? "checked" : "value"] = value;
    if (lacking.length) {
      for (const [name, value] of stamps) fields.get(name).value = value;
      form.prepend(note(".brought-back", keyOf(form)));
      form.closest("details")?.setAttribute("open", "");
    }
    keep(form);
  }

  // For text whose form is gone.
  function showApart(key) {
    const present = [...document.querySelectorAll("input, textarea")].map((field) => field.value);
    const texts = (read(key)?.edits ?? []).filter(({ isText, value }) => isText && value && !present.includes(value));
    if (!texts.length) return;
    const apart = note(".apart", key);
    apart.append(...texts.map(({ value }) => Object.assign(document.createElement("pre"), { textContent: value })));
    notes.before(apart);
  }

  function note(selector, key) {
    const copy = notes.content.querySelector(selector).cloneNode(true);
    copy.querySelector("button").addEventListener("click", () => {
      sessionStorage.removeItem(key);
      location.reload();
    });
    return copy;
  }

  function adopt(root, refused) {
    for (const form of user ? formsIn(root) : []) {
      // Left to itself, Back puts old text beside new stamps, and the save then erases somebody's edit.
      form.setAttribute("autocomplete", "off");
      bringBack(form, keyOf(form) === refused);
    }
  }

  // Each tab has its own drafts, and learns of a sign-out through the storage that all share.
  function forgetIfSignedOut() {
    const latest = localStorage.getItem(SIGNED_OUT) ?? "";
    if (latest === (sessionStorage.getItem(SIGNED_OUT) ?? latest)) return sessionStorage.setItem(SIGNED_OUT, latest);
    for (const key of Object.keys(sessionStorage)) if (key.startsWith(PREFIX)) sessionStorage.removeItem(key);
    sessionStorage.setItem(SIGNED_OUT, latest);
  }

  // The server's word on the form that led here. There is none if it was not reached, or asked for a sign-in.
  function takeOutcome() {
    const outcome = document.cookie.match(/\blore_outcome=(\w+)/)?.[1];
    document.cookie = "lore_outcome=; path=/; max-age=0";
    return outcome;
  }

  document.addEventListener("input", ({ target }) => target.form && formsIn(target.form).forEach(keep));
  document.addEventListener("click", ({ target }) => {
    if (target.matches("[data-discard]")) sessionStorage.removeItem(keyOf(target.closest("form")));
  });
  document.addEventListener("submit", ({ target, defaultPrevented }) => {
    if (defaultPrevented) return;
    takeOutcome();
    sessionStorage.setItem(SENT, keyOf(target));
    if (target.id === "logout-form") localStorage.setItem(SIGNED_OUT, Date.now());
    forgetIfSignedOut();
  });
  document.addEventListener("htmx:beforeOnLoad", ({ detail }) => {
    const form = detail.elt.closest("form");
    if (form && detail.xhr.getResponseHeader("Lore-Outcome") === "saved") sessionStorage.removeItem(keyOf(form));
  });
  document.addEventListener("htmx:afterSwap", ({ target }) => {
    const around = target.parentElement?.closest("form");
    if (!around) adopt(target);
    else if (read(keyOf(around))) keep(around); // the reply may have brought new stamps
  });
  addEventListener("storage", forgetIfSignedOut);
  addEventListener("pageshow", forgetIfSignedOut);

  forgetIfSignedOut();
  const [sent, outcome] = [sessionStorage.getItem(SENT), takeOutcome()];
  sessionStorage.removeItem(SENT);
  if (outcome === "saved") sessionStorage.removeItem(sent);
  const refused = outcome === "refused" ? sent : null;
  adopt(document.body, refused);
  if (refused && !formsIn(document.body).some((form) => keyOf(form) === refused)) showApart(refused);
})();
