// Steps through a game's own pictures, in the replay that the address names.
"use strict";

(() => {
  const byId = (id) => document.getElementById(id);
  const address = () => new URLSearchParams(location.hash.slice(1));
  const STEP_MILLISECONDS = 900;

  let match = null;
  let at = { step: 0, seat: null };
  let playing = null;
  let addressTimer = null;

  const last = () => match.frames.length - 1;
  const link = (id) => `#match=${id}&play=${at.step}${at.seat === null ? "" : `&seat=${at.seat}`}`;
  const team = (side) => [...new Set(match.seats.filter((_, seat) => match.sides[seat] === side).map((bot) => bot.name))].join(" + ");

  function ending() {
    const { fault, winner, score, reason } = match;
    if (fault) return `${match.seats[fault.seat].name} ${fault.summary}, and forfeits: ${fault.message}`;
    const points = score ? `, ${+score[winner ?? 0].toFixed(4)} to ${+score[1 - (winner ?? 0)].toFixed(4)}` : "";
    return `${winner === null ? "A draw" : `${team(winner)} wins`}${points}${reason === "finished" ? "" : ` (${reason})`}.`;
  }

  function show(change) {
    at = { ...at, ...change };
    at.step = Math.min(Math.max(Math.trunc(at.step) || 0, 0), last());
    const [picture, caption] = match.frames[at.step].map((texts) => match.texts[texts[at.seat === null ? 0 : at.seat + 1]]);
    // An image cannot run a script, whatever the drawing holds.
    if (match.drawn) byId("drawing").src = `data:image/svg+xml,${encodeURIComponent(picture)}`;
    else byId("picture").textContent = picture;
    byId("caption").textContent = caption || "The start";
    byId("ending").hidden = at.step < last();
    Object.assign(byId("step"), { max: last(), value: at.step });
    byId("seat").value = at.seat ?? "";
    if (match.mirror) byId("mirror").href = link(match.mirror);
    // Browsers limit how often an address may change, and a held key would pass that limit.
    clearTimeout(addressTimer);
    addressTimer = setTimeout(() => history.replaceState(null, "", link(match.id)), 150);
  }

  function setPlaying(timer) {
    clearTimeout(playing);
    playing = timer;
    byId("play").textContent = timer ? "Pause" : "Play";
  }

  function playOn() {
    show({ step: at.step === last() ? 0 : at.step + 1 });
    setPlaying(at.step === last() ? null : setTimeout(playOn, STEP_MILLISECONDS));
  }

  function goTo(step) {
    setPlaying(null);
    show({ step });
  }

  const KEYS = {
    ArrowRight: () => goTo(at.step + 1),
    ArrowLeft: () => goTo(at.step - 1),
    Home: () => goTo(0),
    End: () => goTo(Infinity),
    " ": () => (playing ? setPlaying(null) : playOn()),
    a: () => show({ seat: null }),
  };
  const seatIn = (text) => (/^\d$/.test(text) && text < match.seats.length ? Number(text) : null);

  addEventListener("keydown", (event) => {
    if (!match || event.altKey || event.ctrlKey || event.metaKey) return;
    const seat = seatIn(event.key);
    const action = seat === null ? KEYS[event.key] : () => show({ seat });
    if (!action || (event.key === " " && event.target.closest("button, select"))) return;
    event.preventDefault();
    action();
  });
  byId("back").onclick = KEYS.ArrowLeft;
  byId("forward").onclick = KEYS.ArrowRight;
  byId("play").onclick = KEYS[" "];
  byId("step").oninput = (event) => goTo(Number(event.target.value));
  byId("seat").onchange = (event) => show({ seat: seatIn(event.target.value) });

  function setMatch(replay) {
    match = replay;
    byId("viewer").hidden = !match;
    byId("missing").hidden = Boolean(match);
    if (!match) return;
    document.title = byId("heading").textContent = `${team(0)} against ${team(1)} · match ${match.id}`;
    const seats = match.seats.map((bot, seat) => `Seat ${seat}: ${bot.name}`);
    byId("seats").textContent = seats.join(" · ");
    byId("seat").replaceChildren(new Option("Everything", ""), ...seats.map((label, seat) => new Option(label, seat)));
    byId("ending").textContent = ending();
    byId("picture").hidden = match.drawn;
    byId("drawing").hidden = !match.drawn;
    byId("mirror").hidden = !match.mirror;
    followAddress();
  }

  // A replay is a script that calls `showReplay`, because a page opened from disk may not fetch files.
  function load(id) {
    if (!/^\d+[ab]$/.test(id)) return setMatch(null);
    const onerror = () => id === address().get("match") && setMatch(null);
    document.head.append(Object.assign(document.createElement("script"), { src: `replays/${id}.js`, onerror }));
  }

  function followAddress() {
    const asked = address();
    if (match && location.hash === "#content") return;
    clearTimeout(addressTimer);
    setPlaying(null);
    if (!match || asked.get("match") !== match.id) return load(asked.get("match"));
    show({ step: asked.get("play") === "last" ? Infinity : Number(asked.get("play")), seat: seatIn(asked.get("seat")) });
  }

  window.showReplay = (replay) => replay.id === address().get("match") && setMatch(replay);
  addEventListener("hashchange", followAddress);
  followAddress();
})();
