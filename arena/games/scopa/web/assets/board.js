// Draws one position of a replay. It knows no rules: tables, scope and points all come with the replay.
// A position is {deal, step, seat}: step 0 is the cards as dealt, then one step per play, then the scoring.
"use strict";

const Board = (() => {
  const SUITS = { d: "coins", c: "cups", s: "swords", b: "batons" };
  const RANKS = { 1: "ace", 8: "jack", 9: "knight", 10: "king" };
  const ITEMS = { scope: "Scope", cards: "Cards", coins: "Coins", settebello: "Settebello", primiera: "Primiera", napula: "Napula" };
  const PLACES = ["south", "east", "north", "west"];

  const byId = (id) => document.getElementById(id);
  const cardsIn = (text) => (text ? text.split(" ") : []);
  const listed = (words) => new Intl.ListFormat("en-GB").format(words);

  // Strings become text nodes, so a bot's name or message is never read as markup.
  function element(tag, attributes, ...children) {
    const node = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.append(...children);
    return node;
  }

  // Replaces only the children that differ: drawing all forty cards anew would make each step stutter.
  function update(parent, wanted) {
    const spare = [...parent.children];
    const nodes = wanted.map((node) => {
      const index = spare.findIndex((old) => old.isEqualNode(node));
      return index < 0 ? node : spare.splice(index, 1)[0];
    });
    for (const node of spare) node.remove();
    nodes.forEach((node, index) => parent.children[index] === node || parent.insertBefore(node, parent.children[index] ?? null));
  }

  function cardName(card) {
    if (card === "7d") return "the settebello";
    const rank = parseInt(card, 10);
    return `the ${RANKS[rank] ?? rank} of ${SUITS[card.at(-1)]}`;
  }

  function picture(symbol, viewBox) {
    const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
    svg.setAttribute("viewBox", viewBox);
    svg.appendChild(document.createElementNS(svg.namespaceURI, "use")).setAttribute("href", `#${symbol}`);
    return svg;
  }

  function face(card, emphasis = "") {
    const attributes = { class: `card ${emphasis}`, role: "img", "aria-label": cardName(card), "data-card": card };
    return element("span", attributes, picture(`card-${card}`, "0 0 100 156"));
  }

  const back = () => element("span", { class: "card back" }, picture("card-back", "0 0 100 156"));

  function chip(card) {
    const emblem = picture(`suit-${card.at(-1)}`, "dc".includes(card.at(-1)) ? "-17 -18 34 35" : "-12 -26 24 52");
    return element("span", { class: "chip", role: "img", "aria-label": cardName(card) }, card.slice(0, -1), emblem);
  }

  const teamMark = (team) => element("span", { class: `mark team-${team}`, "aria-hidden": "true" });
  const seatsOf = (match, team) => [...match.seats.keys()].filter((seat) => seat % 2 === team);
  const teamName = (match, team) => [...new Set(seatsOf(match, team).map((seat) => match.seats[seat].name))].join(" + ");
  const named = (name) => element("bdi", { title: name }, name);
  const seatName = (match, seat) => [named(match.seats[seat].name), ` (seat ${seat})`];

  function drawScoreline(match, score) {
    const side = (team) => {
      const bots = new Map(seatsOf(match, team).map((seat) => [match.seats[seat].name, match.seats[seat].page]));
      const links = [...bots].map(([name, page]) => element("a", { href: page }, named(name)));
      return element("span", { class: "team" }, teamMark(team), element("span", {}, ...links));
    };
    const goal = element("small", {}, `Match ${match.id} · to ${match.target}`);
    update(byId("scoreline"), [side(0), element("span", { class: "score" }, element("b", {}, score.join(" – ")), goal), side(1)]);
  }

  function drawSeats(match, deal, played, viewpoint, active, isPlay) {
    const gone = new Set(played.map((play) => play.card));
    const places = match.seats.length === 2 ? ["south", "north"] : PLACES;
    for (const place of PLACES) document.querySelector(`.seat.${place}`).hidden = !places.includes(place);
    // New hands show with the play after the one that emptied the last.
    const dealt = [deal.hands, ...(deal.redeals ?? [])];
    const atOnce = cardsIn(deal.hands.join(" ")).length;
    const round = Math.min(Math.floor(Math.max(played.length - Number(isPlay), 0) / atOnce), dealt.length - 1);
    Object.assign(byId("stock"), { hidden: !deal.redeals, textContent: `Stock: ${(dealt.length - 1 - round) * atOnce}` });
    places.forEach((place, offset) => {
      const seat = ((viewpoint ?? 0) + offset) % places.length;
      const node = document.querySelector(`.seat.${place}`);
      const hand = cardsIn(dealt[round][seat]).filter((card) => !gone.has(card));
      const isOpen = viewpoint === null || viewpoint === seat;
      const role = element("small", {}, `seat ${seat}${seat === deal.dealer ? " · dealer" : ""}`);
      node.dataset.seat = seat;
      node.classList.toggle("active", seat === active);
      node.setAttribute("aria-label", `Seat ${seat}, ${hand.length} in hand`);
      node.querySelector(".plate").replaceChildren(element("span", {}, teamMark(seat % 2), named(match.seats[seat].name)), role);
      update(node.querySelector(".hand"), hand.map((card) => (isOpen ? face(card) : back())));
    });
  }

  // A capture is shown before it is gathered: the table as the player found it, and the card on top.
  function drawTable(deal, earlier, play) {
    const taken = cardsIn(play?.take);
    const found = cardsIn(earlier.at(-1)?.table ?? deal.table);
    const cards = found.map((card) => face(card, taken.includes(card) ? "taken" : taken.length ? "left" : ""));
    if (play) cards.push(face(play.card, taken.length ? "played taken" : "played"));
    byId("table").classList.toggle("crowded", cards.length > 8);
    update(byId("table"), cards);
  }

  function teamTable(match, rows) {
    const heads = [0, 1].map((team) => element("th", { scope: "col" }, element("span", {}, teamMark(team), named(teamName(match, team)))));
    const body = rows.map(([label, cells, kind = ""]) =>
      element("tr", { class: kind }, element("th", { scope: "row" }, label), ...cells.map((cell) => element("td", {}, ...[cell].flat()))),
    );
    return element("table", { class: "teams" }, element("thead", {}, element("tr", {}, element("td", {}), ...heads)), element("tbody", {}, ...body));
  }

  const itemsOf = (match) => Object.entries(ITEMS).filter(([item]) => item !== "napula" || match.napula);

  function holdings(played, item) {
    const tally = played.findLast((play) => play.tally)?.tally;
    const column = Object.keys(ITEMS).indexOf(item);
    return [0, 1].map((team) => tally?.[team][column] ?? 0);
  }

  function drawTally(match, played) {
    const shown = (item, held) => (!held ? "–" : item === "settebello" ? chip("7d") : String(held));
    const rows = itemsOf(match).map(([item, label]) => [label, holdings(played, item).map((held) => shown(item, held))]);
    update(byId("tally"), [teamTable(match, rows)]);
  }

  function scoring(match, deal) {
    const rows = itemsOf(match).map(([item, label]) => {
      const cells = holdings(deal.plays, item).map((held, team) => {
        const points = deal.points[team][item];
        const detail = ["cards", "coins", "primiera"].includes(item) ? `(${held || (item === "primiera" ? "lacks a suit" : 0)})` : "";
        return [element("small", {}, detail), element("b", { class: points ? "won" : "" }, points ? `+${points}` : "·")];
      });
      return [label, cells];
    });
    rows.push(["This deal", deal.points.map((points) => `+${points.total}`), "total"], ["Match", deal.after.map(String), "total"]);
    return teamTable(match, rows);
  }

  function outcome(match) {
    const how = { target: "", napoleone: " by Napoleone, with all ten coins", forfeit: " by forfeit" }[match.reason];
    return [named(teamName(match, match.winner)), ` wins${how}`];
  }

  function drawVerdict(match, at) {
    const deal = match.deals[at.deal];
    const title = at.deal === match.deals.length - 1 ? outcome(match) : [`Deal ${at.deal + 1}`];
    byId("verdict").replaceChildren(element("h2", {}, ...title), scoring(match, deal));
  }

  function playCaption(match, deal, play) {
    const taken = cardsIn(play.take).filter((card) => card !== play.card);
    const prize = taken.length > 3 ? `${taken.length} cards` : listed(taken.map(cardName)) || "it";
    const words = [...seatName(match, play.seat), play.take ? ` plays ${cardName(play.card)} and takes ${prize}.` : ` lays ${cardName(play.card)}.`];
    if (play.scopa) words.push(" ", element("b", {}, "Scopa!"));
    if (play === deal.plays.at(-1) && deal.leftovers_to !== null) words.push(" What is left goes to ", named(teamName(match, deal.leftovers_to)), ", who took last.");
    return words;
  }

  function caption(match, at) {
    const deal = match.deals[at.deal];
    if (at.step === 0) return [`Deal ${at.deal + 1} of ${match.deals.length}: `, ...seatName(match, deal.dealer), " deals."];
    if (at.step <= deal.plays.length) return playCaption(match, deal, deal.plays[at.step - 1]);
    if (!deal.points) return [...seatName(match, match.fault.seat), ` ${match.fault.summary}, so `, ...outcome(match), "."];
    if (at.deal === match.deals.length - 1) return [...outcome(match), `. The final score is ${deal.after.join(" – ")}.`];
    return [`Deal ${at.deal + 1} ends ${deal.points.map((points) => points.total).join(" – ")}.`];
  }

  // Only the plays so far: later ones would give away hidden cards.
  function drawLog(played) {
    const entries = played.map((play, index) => {
      const take = play.take ? [element("small", {}, "takes"), ...cardsIn(play.take).map(chip)] : [];
      const parts = [element("small", {}, String(index + 1)), teamMark(play.seat % 2), chip(play.card), ...take];
      if (play.scopa) parts.push(element("b", {}, "Scopa!"));
      return element("li", {}, element("button", { type: "button", "data-step": index + 1 }, ...parts));
    });
    update(byId("log"), entries.reverse());
  }

  function draw(match, at) {
    const deal = match.deals[at.deal];
    const played = deal.plays.slice(0, at.step);
    const isOver = at.step > deal.plays.length;
    const isScored = isOver && Boolean(deal.points);
    const isForfeit = isOver && !isScored;
    const play = isOver ? undefined : played.at(-1);
    drawScoreline(match, isOver ? deal.after : deal.before);
    drawSeats(match, deal, played, at.seat, isForfeit ? match.fault.seat : play?.seat, Boolean(play));
    drawTable(deal, play ? played.slice(0, -1) : played, play);
    drawTally(match, played);
    drawLog(played);
    if (isScored) drawVerdict(match, at);
    byId("verdict").hidden = !isScored;
    byId("table").hidden = isScored;
    Object.assign(byId("shout"), { hidden: !isForfeit && !play?.scopa, textContent: isForfeit ? "Forfeit" : "Scopa!" });
    Object.assign(byId("fault"), { hidden: !isForfeit, textContent: match.fault?.message });
    byId("caption").replaceChildren(element("span", {}, ...caption(match, at)));
  }

  const cardPlaces = () => new Map([...document.querySelectorAll("#felt [data-card]")].map((node) => [node.dataset.card, node.getBoundingClientRect()]));

  // Each card slides from where it was; one that was hidden comes from its player's hand.
  function drawMoving(match, at) {
    const before = cardPlaces();
    draw(match, at);
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    const hand = document.querySelector(".seat.active .hand")?.getBoundingClientRect();
    for (const [card, to] of cardPlaces()) {
      const from = before.get(card) ?? hand;
      if (!from || (from.x === to.x && from.y === to.y)) continue;
      const shift = `${from.x + from.width / 2 - to.x - to.width / 2}px ${from.y + from.height / 2 - to.y - to.height / 2}px`;
      document.querySelector(`#felt [data-card="${card}"]`).animate({ translate: [shift, "0 0"] }, { duration: 280, easing: "ease-out" });
    }
  }

  return { byId, element, teamName, draw, drawMoving };
})();
