// A person's match against bots. The server holds the match, so a reload loses nothing. The game's board.js draws it.
"use strict";

(() => {
  const POLL_MS = 250;
  const PLAY_MS = 800;
  const pause = (ms) => new Promise((wake) => setTimeout(wake, ms));
  const say = (...words) => byId("caption").replaceChildren(element("span", {}, ...words));
  const button = (onclick, ...words) => Object.assign(element("button", { type: "button" }, ...words), { onclick });

  let at = null;

  // Shows each play since the last position, and waits at a deal's scoring until the person has read it.
  async function catchUp(match) {
    const lastSteps = Board.setUp(match);
    const deal = lastSteps.length - 1;
    const isScored = "winner" in match || !Board.hasDeals;
    const present = { deal, step: lastSteps[deal] - Number(!isScored), seat: match.own_seat };
    at ??= present;
    while (at.deal < present.deal || at.step < present.step) {
      at = at.step < lastSteps[at.deal] ? { ...at, step: at.step + 1 } : { ...at, deal: at.deal + 1, step: 0 };
      Board.draw(match, at, true);
      say(...Board.caption(match, at));
      if (at.step < lastSteps[at.deal]) await pause(matchMedia("(prefers-reduced-motion: reduce)").matches ? PLAY_MS / 4 : PLAY_MS);
      else if (at.deal < present.deal) await new Promise((go) => byId("choices").replaceChildren(button(go, "Next deal")));
      byId("choices").replaceChildren();
    }
    Board.draw(match, { ...at, onTurn: match.on_turn }, false);
  }

  // Resolves to the place of the chosen play in `legal`.
  function ask(match) {
    return new Promise((choose) => {
      const offers = match.legal.map(({ play, words }, place) => ({ handle: Board.handleOf?.(play), button: button(() => choose(place), ...(Board.playLabel?.(play) ?? [words])) }));
      byId("choices").replaceChildren(...offers.filter((offer) => !offer.handle).map((offer) => offer.button));
      for (const handle of new Set(offers.map((offer) => offer.handle).filter(Boolean))) {
        const buttons = offers.filter((offer) => offer.handle === handle).map((offer) => offer.button);
        Object.assign(handle, { role: "button", tabIndex: 0 });
        handle.onclick = () => (buttons.length > 1 ? byId("choices").replaceChildren(...buttons) : buttons[0].click());
        handle.onkeydown = (event) => [" ", "Enter"].includes(event.key) && (event.preventDefault(), handle.click());
      }
    });
  }

  async function answer(match) {
    const choice = await ask(match);
    byId("choices").replaceChildren();
    for (const handle of document.querySelectorAll(".board [role=button]")) {
      Object.assign(handle, { role: "img", onclick: null, onkeydown: null }).removeAttribute("tabindex");
    }
    const body = new URLSearchParams({ csrf_token: document.querySelector("[name=csrf_token]").value, table: match.table, step: match.step, choice });
    await fetch("/table/choice", { method: "POST", body }).catch(() => {}); // if it was lost, the turn is offered again
  }

  async function follow() {
    const reply = await fetch("/table/position").catch(() => null); // a phone may lose its connection for a while
    if ([401, 404].includes(reply?.status)) return location.assign("/play");
    if (!reply?.ok) return pause(4 * POLL_MS);
    const match = await reply.json();
    if (byId("viewer").dataset.table && byId("viewer").dataset.table != match.table) return location.reload();
    byId("viewer").dataset.table = match.table;
    const again = element("a", { href: "/play" }, "Play again");
    if (!match.step) {
      if (match.ending) byId("waiting").replaceChildren(match.ending, " ", again);
      return Boolean(match.ending);
    }
    byId("waiting").hidden = true;
    byId("viewer").hidden = false;
    await catchUp(match);
    if (match.ending) {
      say(element("b", {}, match.ending));
      byId("choices").replaceChildren(again);
      byId("leave").hidden = true;
      return true;
    }
    if ("winner" in match) return false;
    const forfeits = match.forfeited.flatMap((seat) => [...seatWords(match, seat), " has forfeited. "]);
    const plays = match.plays?.filter(([seat]) => !match.forfeited.includes(seat)); // the rest only stand in for a bot
    say(...Board.news({ ...match, plays }, at), " ", ...forfeits, match.legal.length ? element("b", {}, "Your turn.") : "");
    if (match.legal.length) await answer(match);
  }

  (async () => {
    while (!(await follow())) await pause(POLL_MS);
  })();
})();
