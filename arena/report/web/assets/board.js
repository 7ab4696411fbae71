// Draws a position of any game, from the pictures that come with its replay. A game may have a board.js of its own.
"use strict";

const Board = (() => {
  const WIDEST_PICTURE = 80; // a longer line is prose, which may wrap

  const textAt = (match, at, kind) => match.texts[match.frames[at.step][kind][at.seat === null ? 0 : at.seat + 1]];
  const isOver = (match, at) => "winner" in match && at.step === match.frames.length - 1;
  const figure = (points) => String(+points.toFixed(4)).replace("-", "−");
  const scoreText = (score) => score.map(figure).join(Math.min(...score) < 0 ? " to " : " – ");

  const resultText = (match, side) => [match.places.length > 1 && ordinal(match.places[side]), match.score && figure(match.score[side])].filter(Boolean).join(" · ");

  // One size of type suits every picture of the match, so that it does not jump from step to step.
  function setUp(match) {
    const pictures = [...new Set(match.frames.flatMap(([places]) => places))].map((place) => match.texts[place].trimEnd().split("\n"));
    const columns = pictures.flat().reduce((most, line) => Math.max(most, line.length), 1);
    byId("picture").classList.toggle("prose", columns > WIDEST_PICTURE);
    byId("picture").style.setProperty("--columns", columns);
    byId("picture").style.setProperty("--rows", pictures.reduce((most, lines) => Math.max(most, lines.length), 1));
    return [match.frames.length - 1];
  }

  // An image cannot run a script, whatever the drawing holds. Unlike a page, it needs the namespace spelled out.
  function imageOf(drawing) {
    const whole = /<svg[^>]*\sxmlns=/.test(drawing) ? drawing : drawing.replace("<svg", '<svg xmlns="http://www.w3.org/2000/svg"');
    return `data:image/svg+xml;charset=utf-8,${encodeURIComponent(whole.trim())}`;
  }

  function draw(match, at) {
    const picture = textAt(match, at, 0);
    const isDrawn = match.drawn && picture.includes("<svg");
    if (isDrawn) byId("drawing").src = imageOf(picture);
    byId("drawing").hidden = !isDrawn;
    Object.assign(byId("picture"), { hidden: isDrawn, textContent: isDrawn ? "" : picture.trimEnd() });
    if (sidesOf(match).length === 2) drawScoreline(match, match.score && isOver(match, at) ? scoreText(match.score) : "v");
    else drawScoreline(match, "", "", isOver(match, at) ? sidesOf(match).map((side) => resultText(match, side)) : []);
  }

  function lineWords(match, line) {
    const number = line.match(/^\d+\. /)?.[0] ?? "";
    for (const [seat, bot] of match.seats.entries()) {
      for (const role of ["", "The stand-in for "]) {
        const start = `${number}${role}${bot.name} (seat ${seat})`;
        if (line.startsWith(start)) return [number + role, ...seatWords(match, seat), line.slice(start.length)];
      }
    }
    return [line];
  }

  // Plays that were made at once have a line each.
  function playWords(match, at) {
    const text = textAt(match, at, 1);
    if (!text) return match.seats.flatMap((bot, seat) => [seat ? ", seat " : "The start. Seat ", `${seat} is `, briefly(bot.name)]).concat(".");
    const lines = text.split("\n").map((line) => lineWords(match, line));
    return lines.length === 1 ? lines[0] : [element("span", { class: "plays", tabindex: 0 }, ...lines.map((words) => element("span", {}, ...words)))];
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

  const hasSecrets = (match) => match.frames.some((frame) => frame.some((places) => new Set(places).size > 1));

  // At a person's table: what the others have played since that person did.
  function news(match, at) {
    const since = match.plays.slice(match.plays.findLastIndex(([seat]) => seat === at.seat) + 1);
    return since.flatMap(([seat, words]) => [...seatWords(match, seat), ` plays ${words}. `]);
  }

  return { hasDeals: false, hasSecrets, setUp, draw, caption, news };
})();
