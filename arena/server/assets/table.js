// A person's match against bots. The server holds the match, so a reload loses nothing. The game's board.js draws it.
"use strict";

(() => {
  const POLL_MS = 250;
  const OWN_TURN_POLL_MS = 1000;
  const PATIENCE_MS = 8000;
  const PLAY_MS = matchMedia("(prefers-reduced-motion: reduce)").matches ? 200 : 800;
  const pause = (ms) => new Promise((wake) => setTimeout(wake, ms));
  const events = new EventTarget();
  const next = (name) => new Promise((wake) => events.addEventListener(name, wake, { once: true }));
  const ask = (address, options) => fetch(address, { ...options, signal: AbortSignal.timeout(PATIENCE_MS) });

  let latest = null; // the match as the server last told it
  let version = ""; // of that, so that the server need not send it again
  let at = null;
  let shownAt = 0;
  let refusal = "";

  function say(...words) {
    byId("caption").replaceChildren(element("span", {}, ...words));
    for (const node of [byId("caption"), ...byId("caption").querySelectorAll(".plays")]) node.scrollTop = node.scrollHeight;
  }

  function learn(match) {
    latest = match;
    version = match.isOffline ? "" : match.version;
    events.dispatchEvent(new Event("change"));
  }

  const loseTouch = () => latest && !latest.isOffline && !latest.ending && learn({ ...latest, isOffline: true });

  // It goes on during the person's own turn, since the table may be cleared, or played at from another tab.
  async function poll() {
    while (!latest?.ending) {
      try {
        const reply = await ask(`/table/position?known=${version}`);
        if ([401, 404].includes(reply.status)) return location.assign("/play");
        if (!reply.ok) throw new Error(reply.statusText);
        if (reply.status === 200) {
          const match = await reply.json();
          if (latest && latest.table !== match.table) return location.reload();
          learn(match);
        }
      } catch {
        loseTouch();
      }
      await Promise.race([pause(latest?.legal?.length || latest?.isOffline ? OWN_TURN_POLL_MS : POLL_MS), next("poll")]);
    }
  }

  async function choose(match, choice) {
    Taps.withdraw();
    say(...Board.news(match, at));
    shownAt = 0;
    const body = new URLSearchParams({ csrf_token: document.querySelector("[name=csrf_token]").value, table: match.table, step: match.step, choice });
    const reply = await ask("/table/choice", { method: "POST", body }).catch(() => null);
    // With 409 the turn is over already, and the next position tells how.
    refusal = reply?.ok || reply?.status === 409 ? "" : "Your play did not arrive: try again, or reload the page. ";
    if (refusal) version = "";
    events.dispatchEvent(new Event("poll"));
  }

  // A deal's scoring stays until the person has read it, unless the match is cleared or goes on in another tab.
  async function readScoring() {
    let isRead = false;
    const button = element("button", { type: "button" }, "Next deal");
    const read = new Promise((go) => (button.onclick = go)).then(() => (isRead = true));
    byId("choices").replaceChildren(button);
    while (!isRead && !isCleared(latest) && Board.unreadScoring(latest)?.deal === at.deal) await Promise.race([read, next("change")]);
    button.remove();
  }

  const isCleared = (match) => Boolean(match.ending) && !("winner" in match);

  // Shows each play since the last position, for long enough to follow it.
  async function catchUp(match) {
    const lastSteps = Board.setUp(match);
    const deal = lastSteps.length - 1;
    const isScored = "winner" in match || !Board.hasDeals;
    const present = { deal, step: lastSteps[deal] - Number(!isScored), seat: match.own_seat };
    const linger = () => pause(Math.max(shownAt + PLAY_MS - Date.now(), 0));
    at ??= { ...present, ...(!match.ending && Board.unreadScoring?.(match)) };
    if (Board.firstStep) at.step = Math.max(at.step, Board.firstStep(match) - 1);
    while (!isCleared(match) && (at.deal < present.deal || at.step < present.step)) {
      if (at.step < lastSteps[at.deal]) {
        await linger();
        at = { ...at, step: at.step + 1 };
      } else {
        Board.draw(match, at, false);
        say(...Board.caption(match, at));
        await readScoring();
        at = { ...at, deal: at.deal + 1, step: 0 };
      }
      Board.draw(match, at, true);
      say(...(Board.hasDeals ? Board.caption : Board.news)(match, at));
      shownAt = Date.now();
    }
    if (Board.hasDeals) await linger(); // the next drawing gathers the last capture
    at = present;
    Board.draw(match, { ...at, onTurn: match.on_turn }, false);
  }

  function offerPlays(match) {
    const handles = Board.handlesOf(match);
    Taps.offer(match.legal.map((offer, place) => ({ handles: handles[place], label: Board.playLabel(offer), choose: () => choose(match, place) })));
  }

  async function show(match) {
    const again = element("a", { href: "/play" }, "Play again");
    const offline = element("b", { class: "alert" }, "The server cannot be reached. Trying again…");
    Taps.withdraw();
    if (!match.step) {
      if (match.ending || match.isOffline) byId("waiting").replaceChildren(...(match.ending ? [match.ending, " ", again] : [offline]));
      return;
    }
    byId("waiting").hidden = true;
    byId("viewer").hidden = false;
    await catchUp(match);
    if (match !== latest) return;
    if (match.isOffline) return say(offline);
    if (match.ending) {
      say(...(Board.hasDeals || isCleared(match) ? [] : Board.news(match, at)), " ", element("b", {}, match.ending));
      byId("choices").replaceChildren(again);
      byId("leave").hidden = true;
    } else if (!("winner" in match)) {
      const forfeits = match.forfeited.flatMap((seat) => [...seatWords(match, seat), " has forfeited. "]);
      say(...Board.news(match, at), " ", ...forfeits, match.legal.length ? element("b", {}, refusal, "Your turn.") : "");
      if (match.legal.length) offerPlays(match);
    }
  }

  addEventListener("offline", loseTouch);
  addEventListener("online", () => events.dispatchEvent(new Event("poll")));
  poll();
  (async () => {
    for (let shown = null; ; await show((shown = latest))) if (shown === latest) await next("change");
  })();
})();
