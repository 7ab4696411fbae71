// Draws a position of any game, from the pictures that come with its replay. A game may have a board.js of its own.
"use strict";

const Board = (() => {
  const WIDEST_PICTURE = 80; // a longer line is prose, which may wrap

  const textAt = (match, at, kind) => match.texts[match.frames[at.step][kind][at.seat === null ? 0 : at.seat + 1]];
  const isLast = (match, at) => at.step === match.frames.length - 1;
  const figure = (points) => String(+points.toFixed(4)).replace("-", "−");
  const scoreText = (score) => score.map(figure).join(Math.min(...score) < 0 ? " to " : " – ");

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
    drawScoreline(match, match.score && isLast(match, at) ? scoreText(match.score) : "v");
  }

  function playWords(match, at) {
    const text = textAt(match, at, 1);
    if (!text) return match.seats.flatMap((bot, seat) => [seat ? ", seat " : "The start. Seat ", `${seat} is `, briefly(bot.name)]).concat(".");
    for (const [seat, bot] of match.seats.entries()) {
      const start = `${at.step}. ${bot.name} (seat ${seat})`;
      if (text.startsWith(start)) return [`${at.step}. `, ...seatWords(match, seat), text.slice(start.length)];
    }
    return [text];
  }

  function ending(match) {
    if (match.fault) return forfeitWords(match);
    const why = match.reason === "finished" ? "." : `: ${match.reason}.`;
    return match.winner === null ? [`A draw${why}`] : [...teamWords(match, match.winner), ` wins${why}`];
  }

  const caption = (match, at) => [...playWords(match, at), ...(isLast(match, at) ? [element("b", { id: "ending" }, ...ending(match))] : [])];
  const hasSecrets = (match) => match.frames.some((frame) => frame.some((places) => new Set(places).size > 1));

  // At a person's table: what the others have played since that person did.
  function news(match, at) {
    const since = match.plays.slice(match.plays.findLastIndex(([seat]) => seat === at.seat) + 1);
    return since.flatMap(([seat, words]) => [...seatWords(match, seat), ` plays ${words}. `]);
  }

  return { hasDeals: false, hasSecrets, setUp, draw, caption, news };
})();
