// Loads the replay that the address names, and moves through it by keys, buttons and swipes.
"use strict";

(() => {
  const { byId, element } = Board;
  const PLAY_ICON = byId("play").querySelector("path").getAttribute("d");
  const PAUSE_ICON = "M6 5h4v14H6ZM14 5h4v14h-4Z";
  const SWIPE_PIXELS = 40;

  let match = null;
  let at = { deal: 0, step: 0, seat: null };
  let playing = null;
  let addressTimer = null;

  const address = () => new URLSearchParams(location.hash.slice(1));
  const clamp = (value, highest) => Math.min(Math.max(Math.trunc(value) || 0, 0), highest);
  const lastStep = (deal) => match.deals[deal].plays.length + 1;
  const isAtEnd = () => at.deal === match.deals.length - 1 && at.step === lastStep(at.deal);

  function link(id) {
    const seat = at.seat === null ? "" : `&seat=${at.seat}`;
    return `#match=${id}&deal=${at.deal + 1}&play=${at.step}${seat}`;
  }

  function show(change, draw = Board.draw) {
    at = { ...at, ...change };
    at.deal = clamp(at.deal, match.deals.length - 1);
    at.step = clamp(at.step, lastStep(at.deal));
    draw(match, at);
    drawControls();
    // Browsers limit how often an address may change, and a held key would pass that limit.
    clearTimeout(addressTimer);
    addressTimer = setTimeout(() => history.replaceState(null, "", link(match.id)), 150);
  }

  function drawControls() {
    const plays = match.deals[at.deal].plays;
    Object.assign(byId("step"), { max: lastStep(at.deal), value: at.step });
    byId("step").setAttribute("aria-valuetext", at.step > plays.length ? "End of the deal" : `Play ${at.step} of ${plays.length}`);
    const mark = (play, index) => element("i", { class: `mark team-${play.seat % 2}`, style: `left: ${(100 * (index + 1)) / lastStep(at.deal)}%` });
    byId("marks").replaceChildren(...plays.flatMap((play, index) => (play.scopa ? [mark(play, index)] : [])));
    [...byId("deals").children].forEach((button, deal) => button.setAttribute("aria-pressed", deal === at.deal));
    byId("seat").value = at.seat ?? "";
    if (match.mirror) byId("mirror").href = link(match.mirror);
  }

  function forward() {
    if (at.step < lastStep(at.deal)) show({ step: at.step + 1 }, Board.drawMoving);
    else if (!isAtEnd()) show({ deal: at.deal + 1, step: 0 });
  }

  function back() {
    if (at.step > 0) show({ step: at.step - 1 });
    else if (at.deal > 0) show({ deal: at.deal - 1, step: Infinity });
  }

  const previousDeal = () => show({ deal: at.deal - 1, step: 0 });
  const nextDeal = () => show(at.deal < match.deals.length - 1 ? { deal: at.deal + 1, step: 0 } : { step: Infinity });

  function nextScopa() {
    for (let deal = at.deal; deal < match.deals.length; deal++) {
      const index = match.deals[deal].plays.findIndex((play, index) => play.scopa && (deal > at.deal || index >= at.step));
      if (index >= 0) return show({ deal, step: index + 1 });
    }
  }

  function setPlaying(timer) {
    clearTimeout(playing);
    playing = timer;
    byId("play").setAttribute("aria-label", timer ? "Pause" : "Play");
    byId("play").querySelector("path").setAttribute("d", timer ? PAUSE_ICON : PLAY_ICON);
    byId("caption").setAttribute("aria-live", timer ? "off" : "polite");
  }

  function playOn() {
    forward();
    const linger = at.step === lastStep(at.deal) ? 3 : match.deals[at.deal].plays[at.step - 1]?.scopa ? 1.6 : 1;
    setPlaying(isAtEnd() ? null : setTimeout(playOn, linger * byId("speed").value));
  }

  function togglePlaying() {
    if (playing) return setPlaying(null);
    if (isAtEnd()) show({ deal: 0, step: 0 });
    playOn();
  }

  // Moving by hand stops the playback.
  const byHand = (move) => (event) => {
    setPlaying(null);
    move(event);
  };

  const KEYS = {
    ArrowRight: byHand((event) => (event.shiftKey ? nextDeal() : forward())),
    ArrowLeft: byHand((event) => (event.shiftKey ? previousDeal() : back())),
    Home: byHand(() => show({ step: 0 })),
    End: byHand(() => show({ step: Infinity })),
    " ": togglePlaying,
    s: byHand(nextScopa),
    a: () => show({ seat: null }),
    ...Object.fromEntries([0, 1, 2, 3].map((seat) => [seat, () => seat < match.seats.length && show({ seat })])),
  };

  addEventListener("keydown", (event) => {
    const action = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
    const opensControl = event.key === " " && event.target.closest("button, select");
    if (!match || !action || opensControl || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    action(event);
  });

  // A clicked button gives up the focus, so that Space goes on meaning play or pause.
  byId("viewer").addEventListener("click", (event) => event.detail && event.target.closest("button")?.blur());
  byId("play").onclick = togglePlaying;
  byId("forward").onclick = byHand(forward);
  byId("back").onclick = byHand(back);
  byId("next-deal").onclick = byHand(nextDeal);
  byId("previous-deal").onclick = byHand(previousDeal);
  byId("step").oninput = byHand((event) => show({ step: Number(event.target.value) }));
  byId("seat").onchange = (event) => show({ seat: event.target.value ? Number(event.target.value) : null });
  byId("log").onclick = byHand((event) => show({ step: Number(event.target.closest("button")?.dataset.step ?? at.step) }));

  let touched = null;
  byId("felt").addEventListener("touchstart", (event) => (touched = event.touches.length === 1 ? event.touches[0] : null), { passive: true });
  byId("felt").addEventListener("touchend", (event) => {
    if (!touched) return;
    const across = event.changedTouches[0].clientX - touched.clientX;
    const down = event.changedTouches[0].clientY - touched.clientY;
    if (Math.abs(across) > Math.max(SWIPE_PIXELS, Math.abs(down))) byHand(across < 0 ? forward : back)();
  });

  function setMatch(replay) {
    match = replay;
    byId("viewer").hidden = !match;
    byId("missing").hidden = Boolean(match);
    if (!match) return;
    document.title = `${Board.teamName(match, 0)} against ${Board.teamName(match, 1)} · match ${match.id}`;
    const dealButton = (deal, number) => {
      const score = element("small", {}, deal.points ? deal.after.join("–") : "forfeit");
      const button = element("button", { type: "button" }, element("b", {}, String(number + 1)), " ", score);
      button.onclick = byHand(() => show({ deal: number, step: 0 }));
      return button;
    };
    byId("deals").replaceChildren(...match.deals.map(dealButton));
    byId("seat").replaceChildren(new Option("All the cards", ""), ...match.seats.map((bot, seat) => new Option(`Seat ${seat}: ${bot.name}`, seat)));
    byId("mirror").hidden = !match.mirror;
    followAddress();
  }

  // A replay is a script that calls `showReplay`, because a page opened from disk may not fetch files.
  function load(id) {
    if (!/^\d+[ab]$/.test(id)) return setMatch(null);
    const script = element("script", { src: `replays/${id}.js` });
    script.onerror = () => id === address().get("match") && setMatch(null);
    document.head.append(script);
  }

  function followAddress() {
    const asked = address();
    if (match && location.hash === "#content") return;
    clearTimeout(addressTimer);
    setPlaying(null);
    if (!match || asked.get("match") !== match.id) return load(asked.get("match"));
    const seat = /^\d$/.test(asked.get("seat")) && asked.get("seat") < match.seats.length ? Number(asked.get("seat")) : null;
    const number = (key) => (asked.get(key) === "last" ? Infinity : Number(asked.get(key)));
    show({ deal: number("deal") - 1, step: number("play"), seat });
  }

  window.showReplay = (replay) => replay.id === address().get("match") && setMatch(replay);
  addEventListener("hashchange", followAddress);
  followAddress();
})();
