// Draws one position of a replay. It knows no rules: tables, scope and points all come with the replay.
// A position is {deal, step, seat}: step 0 is the cards as dealt, then one step per play, then the scoring.
// At a person's table it may have `onTurn`, a seat, and then shows the table after the last capture was gathered.
"use strict";

const Board = (() => {
  const SUITS = { d: "coins", c: "cups", s: "swords", b: "batons" };
  const RANKS = { 1: "ace", 8: "jack", 9: "knight", 10: "king" };
  const ITEMS = { scope: "Scope", cards: "Cards", coins: "Coins", settebello: "Settebello", primiera: "Primiera", napula: "Napula" };

  const cardsIn = (text) => (text ? text.split(" ") : []);
  const rankOf = (card) => parseInt(card, 10);
  const listed = (words) => new Intl.ListFormat("en-GB").format(words);

  function cardName(card) {
    if (card === "7d") return "the settebello";
    return `the ${RANKS[rankOf(card)] ?? rankOf(card)} of ${SUITS[card.at(-1)]}`;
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
    return element("span", { class: "chip", role: "img", "aria-label": cardName(card), "data-chip": card }, card.slice(0, -1), emblem);
  }

  function drawSeats(match, deal, played, viewpoint, active) {
    const gone = new Set(played.map((play) => play.card));
    const places = document.querySelectorAll("#felt .seat");
    // New hands show with the play that emptied the last, so that the leader's is seen whole.
    const dealt = [deal.hands, ...(deal.redeals ?? [])];
    const atOnce = cardsIn(deal.hands.join(" ")).length;
    const round = Math.min(Math.floor(played.length / atOnce), dealt.length - 1);
    byId("stock")?.replaceChildren(`Stock: ${(dealt.length - 1 - round) * atOnce}`);
    places.forEach((node, offset) => {
      const seat = ((viewpoint ?? 0) + offset) % places.length;
      const hand = cardsIn(dealt[round][seat]).filter((card) => !gone.has(card));
      const isOpen = viewpoint === null || viewpoint === seat;
      const role = element("small", {}, `seat ${seat}${seat === deal.dealer ? " · dealer" : ""}`);
      node.dataset.seat = seat;
      node.classList.toggle("active", seat === active);
      node.setAttribute("aria-label", `Seat ${seat}, ${hand.length} in hand`);
      node.querySelector(".plate").replaceChildren(element("span", {}, teamMark(seat % 2), named(match, match.seats[seat].name)), role);
      update(node.querySelector(".hand"), hand.map((card) => (isOpen ? face(card) : back())));
    });
  }

  // A capture is shown before it is gathered: the table as the player found it, and the card on top.
  function drawTable(deal, earlier, play) {
    const taken = cardsIn(play?.take);
    const found = cardsIn(earlier.at(-1)?.table ?? deal.table);
    const cards = found.map((card) => face(card, taken.includes(card) ? "taken" : taken.length ? "left" : ""));
    if (play) cards.push(face(play.card, taken.length ? "played taken" : "played"));
    byId("table").style.setProperty("--cards", cards.length);
    update(byId("table"), cards);
  }

  function teamTable(match, rows) {
    const heads = inOrder(match, [0, 1]).map((team) => element("th", { scope: "col" }, element("span", {}, teamMark(team), named(match, teamName(match, team)))));
    const body = rows.map(([label, cells, kind = ""]) =>
      element("tr", { class: kind }, element("th", { scope: "row" }, label), ...inOrder(match, cells).map((cell) => element("td", {}, ...[cell].flat()))),
    );
    return element("table", { class: "teams" }, element("thead", {}, element("tr", {}, element("td", {}), ...heads)), element("tbody", {}, ...body));
  }

  const itemsOf = (match) => Object.entries(ITEMS)
    .filter(([item]) => item !== "napula" || match.napula)
    .map(([item, label]) => [item, element("button", { ...leadingTo({}), "data-item": item, "aria-haspopup": "dialog" }, label)]);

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

  const outcome = (match) => [...teamWords(match, match.winner), match.reason === "napoleone" ? " wins by Napoleone, with all ten coins" : " wins"];

  function drawVerdict(match, at) {
    const deal = match.deals[at.deal];
    const title = at.deal === match.deals.length - 1 ? outcome(match) : [`Deal ${at.deal + 1}`];
    update(byId("verdict"), [element("h2", {}, ...title), scoring(match, deal)]);
  }

  // The cards that count towards an item, among those that a team has taken so far.
  function cardsFor(match, at, item, team) {
    const deal = match.deals[at.deal];
    const played = deal.plays.slice(0, at.step);
    const takes = played.filter((play) => play.take && play.seat % 2 === team);
    const leftovers = played.length === deal.plays.length && deal.leftovers_to === team ? cardsIn(played.at(-1).table) : [];
    const pile = [...new Set([...takes.flatMap((play) => [play.card, ...cardsIn(play.take)]), ...leftovers])];
    const suits = Object.keys(SUITS).map((suit) => pile.filter((card) => card.endsWith(suit)).sort((a, b) => rankOf(a) - rankOf(b)));
    return {
      scope: takes.filter((play) => play.scopa).map((play) => play.card),
      cards: suits.flat(),
      coins: suits[0],
      settebello: pile.filter((card) => card === "7d"),
      primiera: suits.flatMap((cards) => cards.toSorted((a, b) => match.primiera[rankOf(b)] - match.primiera[rankOf(a)]).slice(0, 1)),
      napula: suits[0].slice(0, holdings(played, "napula")[team]),
    }[item];
  }

  function explain(match, at, item) {
    const deal = match.deals[at.deal];
    const held = holdings(deal.plays.slice(0, at.step), item);
    const teams = inOrder(match, [0, 1]).map((team) => {
      const cards = cardsFor(match, at, item, team);
      const sum = `${cards.map((card) => match.primiera[rankOf(card)]).join(" + ")}${held[team] ? ` = ${held[team]}` : ", and a suit is missing"}`;
      const words = !cards.length ? "None" : item === "primiera" ? sum : item === "scope" ? `${cards.length}, made with` : `${cards.length} taken`;
      const points = at.step > deal.plays.length && deal.points ? `+${deal.points[team][item]}` : "so far";
      const heading = element("h3", {}, teamMark(team), named(match, teamName(match, team)), element("b", {}, points));
      return element("section", {}, heading, element("p", { class: "note" }, words), element("p", { class: "chips" }, ...cards.map(chip)));
    });
    const rule = element("p", {}, byId(`about-${item}`).textContent);
    byId("explanation").firstElementChild.replaceChildren(element("h2", {}, ITEMS[item]), rule, ...teams);
    byId("explanation").showModal();
  }

  const isLastCard = (deal, play) => Boolean(deal.points) && play === deal.plays.at(-1);

  function playCaption(match, deal, play) {
    const taken = cardsIn(play.take).filter((card) => card !== play.card);
    const prize = taken.length > 3 ? `${taken.length} cards` : listed(taken.map(cardName)) || "it";
    const words = [...seatWords(match, play.seat), play.take ? ` plays ${cardName(play.card)} and takes ${prize}.` : ` lays ${cardName(play.card)}.`];
    if (play.scopa) words.push(" ", element("b", {}, "Scopa!"));
    else if (taken.length && !play.table) words.push(isLastCard(deal, play) ? " The last card makes no scopa." : " An ace's sweep is no scopa.");
    if (play === deal.plays.at(-1) && deal.leftovers_to !== null) words.push(" What is left goes to ", ...teamWords(match, deal.leftovers_to), ", who took last.");
    return words;
  }

  function caption(match, at) {
    const deal = match.deals[at.deal];
    if (at.step === 0) return [`Deal ${at.deal + 1}${match.id ? ` of ${match.deals.length}` : ""}: `, ...seatWords(match, deal.dealer), " deals."];
    if (at.step <= deal.plays.length) return playCaption(match, deal, deal.plays[at.step - 1]);
    if (!deal.points) return forfeitWords(match);
    if (at.deal === match.deals.length - 1) return [...outcome(match), `. The final score is ${scoreText(match, deal.after)}.`];
    return [`Deal ${at.deal + 1} ends ${scoreText(match, deal.points.map((points) => points.total))}.`];
  }

  // Only the plays so far: later ones would give away hidden cards.
  function drawLog(played) {
    const entries = played.map((play, index) => {
      const take = play.take ? [element("small", {}, "takes"), ...cardsIn(play.take).map(chip)] : [];
      const parts = [element("small", {}, String(index + 1)), teamMark(play.seat % 2), chip(play.card), ...take];
      if (play.scopa) parts.push(element("b", {}, "Scopa!"));
      return element("li", {}, element("button", leadingTo({ step: index + 1 }), ...parts));
    });
    update(byId("log"), entries.reverse());
  }

  function drawTimeline(plays, at) {
    byId("step").setAttribute("aria-valuetext", at.step > plays.length ? "End of the deal" : `Play ${at.step} of ${plays.length}`);
    const mark = (play, index) => Object.assign(teamMark(play.seat % 2), { style: `left: ${(100 * (index + 1)) / (plays.length + 1)}%` });
    byId("marks").replaceChildren(...plays.flatMap((play, index) => (play.scopa ? [mark(play, index)] : [])));
    [...byId("deals").children].forEach((button, deal) => button.setAttribute("aria-pressed", deal === at.deal));
  }

  function drawPosition(match, at) {
    const deal = match.deals[at.deal];
    const played = deal.plays.slice(0, at.step);
    const isOver = at.step > deal.plays.length;
    const isScored = isOver && Boolean(deal.points);
    const isForfeit = isOver && !isScored;
    const play = isOver || "onTurn" in at ? undefined : played.at(-1);
    drawScoreline(match, scoreText(match, isOver ? deal.after : deal.before), ` · to ${match.target}`);
    drawSeats(match, deal, played, at.seat, isForfeit ? match.fault.seat : (play?.seat ?? at.onTurn));
    drawTable(deal, play ? played.slice(0, -1) : played, play);
    drawTally(match, played);
    drawLog(played);
    if (isScored) drawVerdict(match, at);
    byId("verdict").hidden = !isScored;
    byId("table").hidden = isScored;
    Object.assign(byId("shout"), { hidden: !isForfeit && !play?.scopa, textContent: isForfeit ? "Forfeit" : "Scopa!" });
    drawTimeline(deal.plays, at);
    for (const button of document.querySelectorAll("[data-item]")) button.onclick = () => explain(match, at, button.dataset.item);
  }

  const cardPlaces = () => new Map([...document.querySelectorAll("#felt [data-card]")].map((node) => [node.dataset.card, node.getBoundingClientRect()]));

  // Each card slides from where it was; one that was hidden comes from its player's hand.
  function draw(match, at, isMoving) {
    if (!isMoving) return drawPosition(match, at);
    const before = cardPlaces();
    drawPosition(match, at);
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    const hand = document.querySelector(".seat.active .hand")?.getBoundingClientRect();
    for (const [card, to] of cardPlaces()) {
      const from = before.get(card) ?? hand;
      if (!from || (from.x === to.x && from.y === to.y)) continue;
      const shift = `${from.x + from.width / 2 - to.x - to.width / 2}px ${from.y + from.height / 2 - to.y - to.height / 2}px`;
      document.querySelector(`#felt [data-card="${card}"]`).animate({ translate: [shift, "0 0"] }, { duration: 280, easing: "ease-out" });
    }
  }

  function nextScopa(match, at) {
    for (let deal = at.deal; deal < match.deals.length; deal++) {
      const index = match.deals[deal].plays.findIndex((play, index) => play.scopa && (deal > at.deal || index >= at.step));
      if (index >= 0) return { deal, step: index + 1 };
    }
  }

  const linger = (match, at) => (at.step > match.deals[at.deal].plays.length ? 3 : match.deals[at.deal].plays[at.step - 1]?.scopa ? 1.6 : 1);

  function setUp(match) {
    const dealButton = (deal, number) => {
      const score = element("small", {}, deal.points ? inOrder(match, deal.after).join("–") : match.fault ? "forfeit" : "now");
      return element("button", leadingTo({ deal: number, step: 0 }), element("b", {}, String(number + 1)), " ", score);
    };
    byId("deals").replaceChildren(...match.deals.map(dealButton));
    // The dialog itself is hit only by a click on its backdrop.
    byId("explanation").onclick = ({ target }) => {
      if (target.matches("dialog, button")) byId("explanation").close();
    };
    return match.deals.map((deal) => deal.plays.length + 1);
  }

  const news = (match, at) => (at.step ? playCaption(match, match.deals[at.deal], match.deals[at.deal].plays[at.step - 1]) : caption(match, at));

  // At a table: the last deal's scoring, until the person has played in the new one.
  function unreadScoring(match) {
    const deal = match.deals.length - 2;
    if (deal >= 0 && !match.deals.at(-1).plays.some((play) => play.seat === match.own_seat)) return { deal, step: match.deals[deal].plays.length + 1 };
  }

  // A person plays by tapping a card, and chooses among its captures only if it has several.
  const handlesOf = (match) => match.legal.map(({ play }) => [document.querySelector(`.south [data-card="${play.card}"]`)]);
  const playLabel = ({ play }) => [chip(play.card), play.take.length ? " takes " : " is laid", ...play.take.map(chip)];

  return { hasDeals: true, hasSecrets: () => true, keys: { s: nextScopa }, setUp, draw, caption, linger, news, unreadScoring, handlesOf, playLabel };
})();
