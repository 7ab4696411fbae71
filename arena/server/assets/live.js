// Keeps a page of the live site fresh by polling, and helps its forms.
"use strict";

// This script is not deferred, so that on a slow connection no button works before its question does.
addEventListener("submit", (event) => {
  const question = event.target.dataset.question;
  if (question && !confirm(question)) event.preventDefault();
});

addEventListener("DOMContentLoaded", () => {
  // Someone's own page marks the parts that change. On one of the report's, everything may.
  const own = document.getElementById("own")?.dataset;
  const isReport = !document.querySelector("[data-live], #viewer");
  const partsOf = (page) => [...page.querySelectorAll(isReport ? ".masthead nav, .banner, main" : "[data-live]")];
  const textOf = (part) => part.outerHTML.replaceAll(/name="csrf_token" value="[^"]*"/g, "");
  const seen = partsOf(document).map(textOf);
  // The server knows a form that is sent twice by this, so it stays the same for as long as the page is open.
  let formToken = document.querySelector("[name=csrf_token]")?.value;
  let failures = 0;

  function showLocalTimes() {
    const words = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short", year: "numeric", hour: "2-digit", minute: "2-digit", timeZoneName: "short" });
    for (const time of document.querySelectorAll("time[data-seconds]")) time.textContent = words.format(1000 * time.dataset.seconds);
  }

  // An open list or a search would be broken off. A part that is about to lose that control does not wait for it.
  function isInUse(part, fresh) {
    const isHeld = ["select", "[type=search]"].some((control) => part.querySelector(`${control}:focus`) && fresh.querySelector(control));
    return isHeld || (!getSelection().isCollapsed && getSelection().containsNode(part, true));
  }

  // What the reader has typed or chosen stays so.
  function carryOverFields(part, fresh) {
    for (const field of fresh.querySelectorAll("form [name]")) {
      if (field.name === "csrf_token") field.value = formToken ??= field.value;
      const old = part.querySelector(`form[action="${field.form.getAttribute("action")}"] [name="${field.name}"]`);
      if (!old || field.type === "hidden") continue;
      if (!field.matches("select")) field.replaceWith(old);
      else if ([...field.options].some((option) => option.value === old.value)) field.value = old.value;
    }
  }

  // What the reader has opened, scrolled or focused stays so.
  function replace(part, fresh) {
    const kept = "details, .scroll, pre, a, button";
    const before = [...part.querySelectorAll(kept)].map((node) => ({ node, left: node.scrollLeft, top: node.scrollTop, hasFocus: node === document.activeElement }));
    const focused = document.activeElement;
    carryOverFields(part, fresh);
    part.replaceWith(fresh);
    if (fresh.contains(focused)) focused.focus({ preventScroll: true });
    dispatchEvent(new Event("refreshed"));
    for (const selector of kept.split(", ")) {
      const alike = before.filter(({ node }) => node.matches(selector));
      fresh.querySelectorAll(selector).forEach((node, index) => {
        if (!alike[index]) return;
        if (selector === "details") node.open = alike[index].node.open;
        node.scrollTo(alike[index].left, alike[index].top);
        if (alike[index].hasFocus) node.focus({ preventScroll: true });
      });
    }
  }

  // With no words, the warning goes.
  function warn(words, link) {
    document.getElementById("out-of-date")?.remove();
    for (const button of document.querySelectorAll("form button")) button.disabled = Boolean(link);
    if (!words) return;
    const warning = Object.assign(document.createElement("p"), { id: "out-of-date", role: "alert", textContent: `${words} ` });
    if (link) warning.append(Object.assign(document.createElement("a"), link));
    document.body.prepend(warning);
  }

  // Why this page can no longer follow the site, and where to go instead.
  function whyOutOfDate(answer) {
    const isSameSession = !own?.session || answer.headers.get("Arena-Session") === own.session;
    const signIn = { href: "/signin", textContent: "Sign in" };
    if (answer.status === 401) return [isSameSession ? "Your link has been replaced, so you are signed out. Use the new one." : "You have signed out in another tab.", signIn];
    if (!isSameSession) return ["Someone has signed in or out in this browser since this page was opened.", { href: "/me", textContent: "Go to the present account" }];
    if (answer.status === 404) return ["This page is no longer there.", { href: "/", textContent: "Go to the leaderboard" }];
  }

  async function refresh() {
    const answer = await fetch(location.pathname, { cache: "no-cache", headers: { "X-Requested-With": "live.js" }, signal: AbortSignal.timeout?.(20_000) });
    if (answer.status >= 500) throw new Error(answer.statusText);
    const [text, reason] = [await answer.text(), whyOutOfDate(answer)];
    failures = 0;
    warn(...(reason ?? []));
    if (reason || !answer.ok) return;
    const fresh = partsOf(new DOMParser().parseFromString(text, "text/html"));
    partsOf(document).forEach((part, index) => {
      if (!fresh[index] || textOf(fresh[index]) === seen[index] || isInUse(part, fresh[index])) return;
      seen[index] = textOf(fresh[index]);
      replace(part, document.adoptNode(fresh[index]));
    });
    showLocalTimes();
    for (const chart of document.querySelectorAll(".chart img")) {
      const address = chart.src.split("?")[0];
      const tag = (await fetch(address, { method: "HEAD", cache: "no-cache" })).headers.get("ETag");
      const wanted = `${address}?${encodeURIComponent(tag)}`;
      if (chart.src !== wanted) chart.src = wanted;
    }
  }

  // One failure may be a phone that changes its network.
  function noteFailure() {
    if (++failures === 2) warn("The server cannot be reached, so this page may be out of date. It will catch up by itself.");
  }

  async function poll() {
    const seconds = document.querySelector("[data-seconds-between]")?.dataset.secondsBetween ?? 4;
    await new Promise((wake) => setTimeout(wake, 1000 * seconds));
    if (!document.hidden) await refresh().catch(noteFailure);
    poll();
  }

  // The server would refuse it by ending the connection, which a browser explains badly.
  addEventListener("change", ({ target: input }) => {
    if (!input.dataset.most) return;
    const size = [...input.files].reduce((sum, file) => sum + file.size, 0);
    input.setCustomValidity(size > input.dataset.most ? input.dataset.tooLarge : "");
    input.reportValidity();
  });

  function followLink() {
    const token = document.querySelector("#signin [name=token]");
    if (!token || location.hash.length < 20) return;
    token.value = location.hash.slice(1);
    history.replaceState(null, "", location.pathname);
    token.form.submit();
  }

  addEventListener("hashchange", followLink);
  followLink();
  showLocalTimes();
  // A page that Back has brought out of the browser's cache would send its form as the same one again.
  addEventListener("pageshow", (event) => event.persisted && formToken && location.reload());
  if (own?.address) history.replaceState(null, "", own.address);
  if (seen.length && own?.answersForm === undefined) poll();
});
