// Draws a position of any game, from the pictures that come with its replay. A game may have a board.js of its own.
"use strict";

const Board = (() => {
  const WIDEST_PICTURE = 80; // a longer line is prose, which may wrap
  const STEPS_LISTED = 40;

  // A replay has every frame, for every viewer. A person's table has only the latest, for that person.
  const isTable = (match) => !match.frames;
  const lastStep = (match) => (isTable(match) ? match.last_frame : match.frames.length - 1);
  const firstStep = (match) => (isTable(match) ? match.last_frame + 1 - match.pictures.length : 0);
  const textAt = (match, places, seat) => match.texts[places[seat === null ? 0 : seat + 1] ?? places[0]];
  const latest = (match, list, step) => list[list.length - 1 - (match.last_frame - step)];
  const pictureAt = (match, { step, seat }) => (isTable(match) ? latest(match, match.pictures, step) : textAt(match, match.frames[step][0], seat));
  const linesAt = (match, { step, seat }) => (isTable(match) ? (latest(match, match.captions, step) ?? []) : JSON.parse(textAt(match, match.frames[step][1], seat)));

  const isOver = (match, at) => "winner" in match && at.step === lastStep(match);
  const resultText = (match, side) => [match.places.length > 1 && ordinal(match.places[side]), match.score && figure(match.score[side])].filter(Boolean).join(" · ");

  // One size of type suits every picture of the match, so that it does not jump from step to step.
  function setUp(match) {
    const texts = isTable(match) ? match.pictures : [...new Set(match.frames.flatMap(([places]) => places))].map((place) => match.texts[place]);
    const pictures = texts.filter((text) => !isDrawing(match, text)).map((text) => text.trimEnd().split("\n"));
    const columns = pictures.flat().reduce((most, line) => Math.max(most, line.length), 1);
    byId("picture").classList.toggle("prose", columns > WIDEST_PICTURE);
    byId("picture").style.setProperty("--columns", columns);
    byId("picture").style.setProperty("--rows", pictures.reduce((most, lines) => Math.max(most, lines.length), 1));
    byId("drawing").alt = match.in_words || "The position";
    return [lastStep(match)];
  }

  const isDrawing = (match, picture) => match.drawn && picture.includes("<svg");

  // The kit's name plates say "Seat 0", since a game does not know who plays it.
  function withNames(match, drawing) {
    const ruler = document.createElement("canvas").getContext("2d");
    return drawing.replaceAll(/(<text data-room="([\d.]+)" font-size="([\d.]+)"[^<>]*)>Seat (\d+)</g, (plate, start, room, size, seat) => {
      if (!match.seats[seat]) return plate;
      const name = shortName(match, match.seats[seat].name);
      ruler.font = `700 ${size}px Arial, Helvetica, sans-serif`;
      const fit = ruler.measureText(name).width > room ? ` textLength="${room}" lengthAdjust="spacingAndGlyphs"` : "";
      return `${start}${fit}>${new XMLSerializer().serializeToString(new Text(name))}<`;
    });
  }

  // An image cannot run a script, whatever the drawing holds. Unlike a page, it needs the namespace spelled out.
  function imageOf(drawing) {
    const whole = /<svg[^>]*\sxmlns=/.test(drawing) ? drawing : drawing.replace("<svg", '<svg xmlns="http://www.w3.org/2000/svg"');
    return `data:image/svg+xml;charset=utf-8,${encodeURIComponent(whole.trim())}`;
  }

  function draw(match, at) {
    const picture = pictureAt(match, at);
    const isDrawn = isDrawing(match, picture);
    // A drawing of the kit brings its own background, and the spots to tap need its exact shape.
    const shape = isDrawn && picture.match(/^<svg[^>]* data-kit="" viewBox="0 0 ([\d.]+) ([\d.]+)"/);
    document.querySelector(".board").classList.toggle("kit", Boolean(shape));
    if (shape) byId("sheet").style.setProperty("--shape", shape[1] / shape[2]);
    if (isDrawn) byId("drawing").src = imageOf(withNames(match, picture));
    byId("sheet").hidden = !isDrawn;
    Object.assign(byId("picture"), { hidden: isDrawn, textContent: isDrawn ? "" : picture.trimEnd() });
    if (sidesOf(match).length === 2) drawScoreline(match, match.score && isOver(match, at) ? scoreText(match, match.score) : "v");
    else drawScoreline(match, "", "", isOver(match, at) ? sidesOf(match).map((side) => resultText(match, side)) : []);
    drawLog(match, at);
  }

  // A seat's number helps only to read a picture of text, or to tell two copies of a bot apart.
  function moverWords(match, seat) {
    const { name } = match.seats[seat];
    const isNameEnough = match.drawn && !match.seat_names?.length && match.seats.filter((bot) => bot.name === name).length === 1;
    return isNameEnough ? [briefly(match, name)] : seatWords(match, seat);
  }

  // In a line of a caption, a number stands for whoever is in that seat.
  const lineOf = (match, line) => element("span", {}, ...line.flatMap((part) => (typeof part === "number" ? moverWords(match, part) : [part])));
  const listOf = (match, lines) => element("span", { class: "plays", tabindex: 0 }, ...lines.map((line) => lineOf(match, line)));

  // Only the plays so far: later ones would give away what is hidden.
  function drawLog(match, at) {
    const entries = [];
    for (let step = at.step; step > Math.max(at.step - STEPS_LISTED, 0); step--) {
      const lines = linesAt(match, { ...at, step }).map((line) => lineOf(match, line));
      if (lines.length) entries.push(element("li", {}, element("button", leadingTo({ step }), ...lines)));
    }
    update(byId("log"), entries);
  }

  function playWords(match, at) {
    const lines = linesAt(match, at);
    if (lines.length) return [lines.length === 1 ? lineOf(match, lines[0]) : listOf(match, lines)];
    return match.seats.flatMap((bot, seat) => [seat ? ", " : "The start: ", briefly(match, bot.name), ` is ${seatName(match, seat)}`]).concat(".");
  }

  function ending(match) {
    const sides = sidesOf(match);
    if (match.fault && match.reason === "forfeit" && sides.length === 2 && match.winner !== null) return forfeitWords(match);
    const forfeits = faultsOf(match).flatMap((fault) => [...faultWords(match, fault), ". "]);
    const why = ["finished", "forfeit"].includes(match.reason) ? "." : `: ${match.reason}.`;
    if (sides.length === 1) return [...forfeits, ...(match.score ? [...teamWords(match, 0), ` scores ${figure(match.score[0])}${why}`] : [])];
    if (match.winner !== null) return [...forfeits, ...teamWords(match, match.winner), ` wins${why}`];
    const first = sides.filter((side) => match.places[side] === 1);
    return [...forfeits, first.length === sides.length ? `A draw${why}` : `${first.length} sides share first place${why}`];
  }

  function caption(match, at) {
    if (isOver(match, at)) return [...playWords(match, at), element("b", { id: "ending" }, ...ending(match))];
    const here = faultsOf(match).filter((fault) => match.fault_steps?.[fault.seat] === at.step);
    return [...playWords(match, at), ...here.map((fault) => element("b", { class: "forfeit" }, ...faultWords(match, fault), " here, and forfeits."))];
  }

  const hasSecrets = (match) => match.frames.some((frame) => frame.some((places) => places.length > 1));

  // At a person's table: what has happened from that person's last play on.
  function news(match, at) {
    const lines = [];
    for (let step = firstStep(match); step <= at.step; step++) lines.push(...linesAt(match, { step }));
    return lines.length ? [listOf(match, lines)] : playWords(match, at);
  }

  // The drawing is only an image, so what a person taps lies over it.
  function handlesOf(match) {
    const spots = new Map();
    const spotFor = ({ box, label }) => {
      const [left, top, width, height] = box.map((part) => `${part}%`);
      if (!spots.has(String(box))) {
        spots.set(String(box), element("span", { class: "spot", "aria-label": label }));
        Object.assign(spots.get(String(box)).style, { left, top, width, height });
      }
      return spots.get(String(box));
    };
    const handles = match.legal.map((offer) => offer.taps.map(spotFor));
    const inReadingOrder = (a, b) => parseFloat(a.style.top) - parseFloat(b.style.top) || parseFloat(a.style.left) - parseFloat(b.style.left);
    byId("spots").replaceChildren(...[...spots.values()].sort(inReadingOrder));
    return handles;
  }

  const playLabel = (offer) => [offer.words];

  return { hasDeals: false, hasSecrets, setUp, draw, caption, news, firstStep, handlesOf, playLabel };
})();
