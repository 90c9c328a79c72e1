// Every form of the console and the admin is sent once, and its answer is shown where the user is looking.
"use strict";
(() => {
  let isLeaving = false;
  const lastPressed = new WeakMap();
  const offline = document.getElementById("offline");
  const ownAddress = document.currentScript.src;

  // Signing in again in another tab changes the token, and a form that is still open here must not fail for that.
  const csrfToken = () => document.cookie.match(/\blore_csrf=(\w+)/)?.[1];
  const isPress = (event) => ["click", "submit"].includes(event?.type);
  const bringIntoView = (element) => element?.scrollIntoView({ block: "nearest" });
  const withdrawSuccess = (within) => within?.querySelectorAll(".note.good").forEach((note) => note.remove());

  // A form that cannot be sent ends on the browser's error page. `navigator.onLine` knows nothing of a stopped server,
  // and is false on a train while one on this machine works. The request blocks, since a submit event cannot wait.
  function serverAnswers() {
    const request = new XMLHttpRequest();
    request.open("HEAD", `${ownAddress}?${Date.now()}`, false);
    try {
      request.send();
    } catch {
      return false;
    }
    return request.status < 502; // from there on, it is a proxy that answers for it
  }

  // If the answer is quick, a double click's second half lands on whatever button has taken the place of the first.
  document.addEventListener("click", (event) => {
    const button = event.target.closest("button, input[type=submit]");
    if (event.detail < 2 || !button || !((button.form && button.type === "submit") || button.matches("[hx-post]"))) return;
    event.preventDefault();
    event.stopPropagation();
  }, { capture: true });

  document.addEventListener("submit", (event) => {
    const form = event.target;
    if (event.defaultPrevented || !form.matches("[method=post]")) return;
    if (isLeaving) return event.preventDefault();
    offline.hidden = serverAnswers();
    if (!offline.hidden) {
      withdrawSuccess(document);
      bringIntoView(offline);
      return event.preventDefault();
    }
    isLeaving = true;
    if (form.csrfmiddlewaretoken && csrfToken()) form.csrfmiddlewaretoken.value = csrfToken();
  });
  // The page is in use again after Back, or after Stop.
  addEventListener("pageshow", () => (isLeaving = false));
  addEventListener("keydown", ({ key }) => (isLeaving &&= key !== "Escape"));
  window.navigation?.addEventListener("navigateerror", () => (isLeaving = false));

  document.addEventListener("htmx:confirm", (event) => {
    const { elt, triggeringEvent } = event.detail;
    if (!isPress(triggeringEvent)) return;
    const button = triggeringEvent.submitter ?? elt;
    if (elt.matches(".htmx-request") && lastPressed.get(elt) === button) event.preventDefault();
    lastPressed.set(elt, button);
  });
  document.addEventListener("htmx:configRequest", ({ detail }) => (detail.headers["X-CSRFToken"] = csrfToken()));

  // What was said about the last action is not about this one.
  document.addEventListener("input", ({ target }) => withdrawSuccess(target.form));
  document.addEventListener("htmx:beforeRequest", ({ detail }) => {
    if (!isPress(detail.requestConfig.triggeringEvent)) return;
    withdrawSuccess(detail.elt.closest("form"));
    document.getElementById("trouble").replaceChildren();
  });
  // A failure takes the place of nothing that the user is working in. A reply that names its own target keeps it.
  document.addEventListener("htmx:beforeSwap", ({ detail }) => {
    const { elt, triggeringEvent } = detail.requestConfig;
    if (detail.xhr.status < 400 || detail.xhr.getResponseHeader("HX-Retarget") || !(isPress(triggeringEvent) || elt.closest("form"))) return;
    Object.assign(detail, { target: document.getElementById("trouble"), swapOverride: "innerHTML" });
  });
  document.addEventListener("htmx:afterSettle", ({ target, detail }) => {
    if (isPress(detail.requestConfig?.triggeringEvent)) bringIntoView(target.querySelector(".note, .error"));
  });
  document.addEventListener("htmx:sendError", () => (offline.hidden = false));
  document.addEventListener("htmx:afterOnLoad", () => (offline.hidden = true));
  addEventListener("load", () => bringIntoView(document.querySelector("[role=alert]:not([hidden])")));
})();
