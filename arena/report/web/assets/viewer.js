// Loads the replay that the address names, and moves through it by keys, buttons and swipes.
// The game's board.js draws a position, which is {deal, step, seat}. A game without deals stays in deal 0.
"use strict";

(() => {
  const PLAY_ICON = byId("play").querySelector("path").getAttribute("d");
  const PAUSE_ICON = "M6 5h4v14H6ZM14 5h4v14h-4Z";
  const SWIPE_PIXELS = 40;
  const RETRY_MS = 1000;
  const END = { deal: Infinity, step: Infinity };

  const loaded = new Map();
  let match = null;
  let lastSteps = [];
  let remarks = [];
  let at = { deal: 0, step: 0, seat: null };
  let playing = null;
  let addressTimer = null;
  let knownHash = null;

  const address = () => new URLSearchParams(location.hash.slice(1));
  const clamp = (value, highest) => Math.min(Math.max(Math.trunc(value) || 0, 0), highest);
  const isInLastDeal = () => at.deal === lastSteps.length - 1;
  const isAtEnd = () => isInLastDeal() && at.step === lastSteps[at.deal];
  const seatIn = (text) => (/^\d+$/.test(text) && text < match.seats.length && !byId("seat").hidden ? Number(text) : null);
  const link = (id) => `#match=${id}${Board.hasDeals ? `&deal=${at.deal + 1}` : ""}&play=${at.step}${at.seat === null ? "" : `&seat=${at.seat}`}`;

  // A link or Back changes the address a moment before `hashchange` says so, and must not be undone meanwhile.
  function writeAddress() {
    if (!match || location.hash !== knownHash) return;
    history.replaceState(null, "", link(match.id));
    knownHash = location.hash;
  }

  function show(change, isMoving = false) {
    at = { ...at, ...change };
    at.deal = clamp(at.deal, lastSteps.length - 1);
    at.step = clamp(at.step, lastSteps[at.deal]);
    Object.assign(byId("step"), { max: lastSteps[at.deal], value: at.step });
    Board.draw(match, at, isMoving);
    byId("caption").replaceChildren(element("span", {}, ...Board.caption(match, at)));
    drawFault();
    drawRemarks();
    byId("seat").value = at.seat ?? "";
    if (match.mirror) byId("mirror").href = link(match.mirror);
    for (const other of byId("rotation").querySelectorAll("a")) other.href = link(other.textContent);
    // Browsers limit how often an address may change, and a held key would pass that limit.
    clearTimeout(addressTimer);
    addressTimer = setTimeout(writeAddress, 150);
  }

  // A fault that did not end its match has a step of its own.
  const stepOf = (fault) => match.fault_steps?.[fault.seat] ?? Infinity;

  function showNextFault(after) {
    const steps = faultsOf(match).map(stepOf);
    const step = steps.find((each) => each > after) ?? steps[0];
    if (steps.length) show(step === Infinity ? END : { step });
  }

  // A message of any kind may quote what only the bot's own seat knows.
  function drawFault() {
    const faults = faultsOf(match).filter((fault) => fault.message && (isAtEnd() || stepOf(fault) === at.step));
    const seen = faults.filter((fault) => at.seat === null || at.seat === fault.seat);
    const messages = seen.map((fault) => (faultsOf(match).length > 1 ? `Seat ${fault.seat}: ${fault.message}` : fault.message));
    Object.assign(byId("fault"), { hidden: !seen.length, textContent: messages.join("\n") });
    byId("withheld").hidden = seen.length === faults.length;
  }

  // Plays that were made at once share a step, so a play's number is not always its step.
  // The note of a reply that forfeited is about a play that was never made, and stands at the end.
  function stepAfter(play, deal) {
    const step = match.plays_before?.findIndex((plays) => plays >= play) ?? play;
    return step < 0 || step > lastSteps[deal] ? lastSteps[deal] : step;
  }

  // A remark, too, may tell what only its own seat knows.
  const remarksInView = () => remarks.filter((remark) => at.seat === null || at.seat === remark.seat);
  const mistakesInView = () => remarksInView().filter((remark) => remark.kind === "mistake").map((remark) => remark.place);

  function drawRemarks() {
    const here = remarksInView().filter(({ place }) => place.deal === at.deal && place.step === at.step);
    const line = ({ seat, kind, text }) => element("p", { "data-kind": kind }, element("b", {}, ...seatWords(match, seat), `, ${kind}: `), element("bdi", {}, text));
    update(byId("remarks"), here.map(line));
    // Notes come at every other step, so their box stays, or the page would jump.
    const hasNotes = remarksInView().some((remark) => remark.kind === "note");
    byId("remarks").classList.toggle("steady", hasNotes);
    byId("remarks").hidden = !here.length && !hasNotes;
    const mistakes = mistakesInView();
    const tick = ({ step }) => Object.assign(element("span", {}), { style: `left: ${(100 * step) / lastSteps[at.deal]}%` });
    byId("mistakes").replaceChildren(...mistakes.filter(({ deal }) => deal === at.deal).map(tick));
    for (const node of document.querySelectorAll(".of-mistakes")) node.hidden = !mistakes.length;
    NoteChart.draw(match, at, remarksInView(), lastSteps);
  }

  function showNextMistake() {
    const mistakes = mistakesInView();
    show(mistakes.find(({ deal, step }) => deal > at.deal || (deal === at.deal && step > at.step)) ?? mistakes[0]);
  }

  function forward() {
    if (at.step < lastSteps[at.deal]) show({ step: at.step + 1 }, true);
    else if (!isAtEnd()) show({ deal: at.deal + 1, step: 0 });
  }

  function back() {
    if (at.step > 0) show({ step: at.step - 1 });
    else if (at.deal > 0) show({ deal: at.deal - 1, step: Infinity });
  }

  const previousDeal = () => show({ deal: at.deal - 1, step: 0 });
  const nextDeal = () => show(isInLastDeal() ? END : { deal: at.deal + 1, step: 0 });

  function setPlaying(timer) {
    clearTimeout(playing);
    playing = timer;
    byId("play").setAttribute("aria-label", timer ? "Pause" : "Play");
    byId("play").querySelector("path").setAttribute("d", timer ? PAUSE_ICON : PLAY_ICON);
    byId("caption").setAttribute("aria-live", timer ? "off" : "polite");
  }

  function playOn() {
    forward();
    setPlaying(isAtEnd() ? null : setTimeout(playOn, (Board.linger?.(match, at) ?? 1) * byId("speed").value));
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
    arrowright: byHand((event) => (event.shiftKey ? nextDeal() : forward())),
    arrowleft: byHand((event) => (event.shiftKey ? previousDeal() : back())),
    home: byHand(() => show({ step: 0 })),
    end: byHand(() => show({ step: Infinity })),
    " ": togglePlaying,
    a: () => show({ seat: null }),
    f: byHand(() => showNextFault(at.step)),
    m: byHand(showNextMistake),
    v: () => show({ seat: seatIn(String(at.seat === null ? 0 : at.seat + 1)) }),
    ...Object.fromEntries(Object.entries(Board.keys ?? {}).map(([key, find]) => [key, byHand(() => show(find(match, at)))])),
  };

  addEventListener("keydown", (event) => {
    if (!match || event.altKey || event.ctrlKey || event.metaKey || document.querySelector("dialog[open]")) return;
    const seat = seatIn(event.key);
    const action = seat === null ? KEYS[event.key.toLowerCase()] : () => show({ seat });
    if (!action || (event.key === " " && event.target.closest("button, summary"))) return;
    event.preventDefault();
    event.target.closest("select")?.blur(); // Firefox gives a list its keys in spite of preventDefault
    action(event);
  });

  byId("viewer").addEventListener("click", (event) => {
    const control = event.target.closest("button, summary");
    // A clicked control gives up the focus, so that Space goes on meaning play or pause.
    if (event.detail) control?.blur();
    // A board's button may name the position that it leads to. One that names none only stops the playback.
    if (control?.dataset.position) byHand(() => show(JSON.parse(control.dataset.position)))();
  }, { capture: true });
  byId("play").onclick = togglePlaying;
  byId("forward").onclick = byHand(forward);
  byId("back").onclick = byHand(back);
  byId("next-deal").onclick = byHand(nextDeal);
  byId("previous-deal").onclick = byHand(previousDeal);
  byId("to-fault").onclick = () => {
    KEYS.f();
    scrollTo(0, 0);
    for (const node of [byId("fault"), byId("withheld")]) node.scrollIntoView({ block: "nearest" });
  };
  byId("to-mistake").onclick = () => {
    KEYS.m();
    byId("remarks").scrollIntoView({ block: "nearest" });
  };
  byId("note-field").onchange = () => show({});
  byId("note-lines").onclick = byHand((event) => show(NoteChart.placeNear(event)));
  byId("step").oninput = byHand((event) => show({ step: Number(event.target.value) }));
  byId("seat").onchange = (event) => show({ seat: seatIn(event.target.value) });

  // Following this link would put its target in place of the position in the address.
  document.querySelector(".skip")?.addEventListener("click", (event) => {
    event.preventDefault();
    byId("content").focus({ preventScroll: true });
    writeAddress();
  });

  function decompressed(base64) {
    const packed = new Blob([Uint8Array.from(atob(base64), (char) => char.charCodeAt(0))]);
    return new Response(packed.stream().pipeThrough(new DecompressionStream("deflate")), { headers: { "Content-Type": "application/json" } });
  }

  byId("download").onclick = async () => {
    const { id, exported } = match;
    element("a", { href: URL.createObjectURL(await decompressed(exported).blob()), download: `match-${id}.json` }).click();
  };

  const board = document.querySelector(".board");
  let touched = null;
  board.addEventListener("touchstart", (event) => (touched = event.touches.length === 1 ? event.touches[0] : null), { passive: true });
  board.addEventListener("touchend", (event) => {
    if (!touched || event.target.scrollWidth > event.target.clientWidth + SWIPE_PIXELS) return;
    const across = event.changedTouches[0].clientX - touched.clientX;
    const down = event.changedTouches[0].clientY - touched.clientY;
    if (Math.abs(across) > Math.max(SWIPE_PIXELS, Math.abs(down))) byHand(across < 0 ? forward : back)();
  });

  function setMatch(replay) {
    match = replay;
    byId("viewer").hidden = !match;
    byId("missing").hidden = Boolean(match);
    if (!match) return;
    const teams = sidesOf(match).map((side) => teamName(match, side));
    document.title = `${teams.join(teams.length === 2 ? " against " : ", ")} · match ${match.id}`;
    lastSteps = Board.setUp(match);
    remarks = match.remarks.map((remark) => ({
      ...remark,
      numbers: new Map(remark.numbers),
      place: { deal: remark.deal - 1, step: stepAfter(remark.play, remark.deal - 1) },
    }));
    byId("seat").length = 1;
    byId("seat").append(...match.seats.map((bot, seat) => new Option(`${match.seat_names?.[seat] ?? `Seat ${seat}`}: ${bot.name}`, seat)));
    for (const node of document.querySelectorAll(".of-seats")) node.hidden = !Board.hasSecrets(match);
    for (const node of document.querySelectorAll(".of-fault")) node.hidden = !match.fault;
    byId("mirror").hidden = !match.mirror;
    const others = (match.rotation ?? []).map((id) => element("a", {}, id));
    byId("rotation").replaceChildren("The same start, with the sides rotated:", ...others);
    byId("rotation").hidden = !others.length;
    byId("download").hidden = !match.exported;
    byId("uncounted").hidden = match.rated !== false;
    followAddress();
  }

  // The reverse of PicturePack in arena/game/pictures.py.
  async function unpackPictures(packed) {
    const lines = (await decompressed(packed).text()).trimEnd().split("\n");
    const pieces = JSON.parse(lines.pop());
    return lines.map((steps) => {
      let number = 0;
      return JSON.parse(steps).map((step) => pieces[(number += step)]).join("");
    });
  }

  // Only the match on show is held unpacked.
  async function openReplay(replay) {
    if (replay.packed_pictures) replay = { ...replay, texts: await unpackPictures(replay.packed_pictures) };
    if (replay.id === address().get("match")) setMatch(replay);
  }

  // A live site turns a request away while it is making other replays, and a script's error does not tell why.
  async function mayComeLater(url) {
    const reply = "onServer" in byId("viewer").dataset && (await fetch(url, { method: "HEAD" }).catch(() => null));
    return [200, 503].includes(reply?.status);
  }

  // A replay is a script that calls `showReplay`, because a page opened from disk may not fetch files.
  function load(id) {
    if (loaded.has(id)) return openReplay(loaded.get(id));
    if (!/^\d+[a-p]$/.test(id)) return setMatch(null);
    const script = element("script", { src: `replays/${id}.js` });
    script.onerror = async () => {
      script.remove();
      const again = await mayComeLater(script.src);
      if (id !== address().get("match")) return;
      if (again) setTimeout(() => id === address().get("match") && load(id), RETRY_MS);
      else setMatch(null);
    };
    document.head.append(script);
  }

  function followAddress() {
    const asked = address();
    knownHash = location.hash;
    clearTimeout(addressTimer);
    setPlaying(null);
    if (!match || asked.get("match") !== match.id) return load(asked.get("match"));
    const number = (key) => (asked.get(key) === "last" ? Infinity : Number(asked.get(key)));
    const step = asked.has("remark") ? stepAfter(number("remark"), Math.max(number("deal") - 1, 0)) : number("play");
    show({ deal: number("deal") - 1, step, seat: seatIn(asked.get("seat")) });
    if (asked.get("play") === "fault") showNextFault(-1);
  }

  window.showReplay = (replay) => {
    loaded.set(replay.id, replay);
    if (replay.id === address().get("match")) openReplay(replay);
  };
  addEventListener("hashchange", followAddress);
  followAddress();
})();
