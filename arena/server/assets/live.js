// Keeps a page of the live site fresh by polling, and helps its forms.
"use strict";

(() => {
  // A page with forms marks the parts that change. On one of the report's, everything may.
  const isReport = !document.querySelector("form, [data-live], #viewer");
  const partsOf = (page) => [...page.querySelectorAll(isReport ? ".masthead nav, .banner, main" : "[data-live]")];
  const seen = [];

  function showLocalTimes() {
    const words = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short", year: "numeric", hour: "2-digit", minute: "2-digit", timeZoneName: "short" });
    for (const time of document.querySelectorAll("time[data-seconds]")) time.textContent = words.format(1000 * time.dataset.seconds);
  }

  const isInUse = (part) => (part.contains(document.activeElement) && document.activeElement.matches("input, select")) || (!getSelection().isCollapsed && getSelection().containsNode(part, true));

  // What the reader has opened, scrolled or focused stays so.
  function replace(part, fresh) {
    const kept = "details, .scroll, pre, a, button";
    const before = [...part.querySelectorAll(kept)].map((node) => ({ node, left: node.scrollLeft, top: node.scrollTop, hasFocus: node === document.activeElement }));
    part.replaceWith(fresh);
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

  async function refresh() {
    const answer = await fetch(location.pathname, { cache: "no-cache", redirect: "error" });
    if (!answer.ok) return;
    const fresh = partsOf(new DOMParser().parseFromString(await answer.text(), "text/html"));
    partsOf(document).forEach((part, index) => {
      const text = fresh[index]?.outerHTML.replaceAll(/name="csrf_token" value="[^"]*"/g, "");
      if (!text || text === seen[index] || isInUse(part)) return;
      seen[index] = text;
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

  async function poll() {
    const seconds = document.querySelector("[data-seconds-between]")?.dataset.secondsBetween ?? 4;
    await new Promise((wake) => setTimeout(wake, 1000 * seconds));
    if (!document.hidden) await refresh().catch(() => {}); // the server may be restarting
    poll();
  }

  addEventListener("submit", (event) => {
    const question = event.target.dataset.question;
    if (question && !confirm(question)) event.preventDefault();
  });

  // The server would refuse it by ending the connection, which a browser explains badly.
  for (const input of document.querySelectorAll("input[data-most]")) {
    input.onchange = () => {
      const size = [...input.files].reduce((sum, file) => sum + file.size, 0);
      input.setCustomValidity(size > input.dataset.most ? input.dataset.tooLarge : "");
      input.reportValidity();
    };
  }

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
  if (partsOf(document).length) poll();
})();
