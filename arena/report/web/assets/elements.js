// What every board draws with.
"use strict";

const byId = (id) => document.getElementById(id);

// Strings become text nodes, so a bot's name or message is never read as markup.
function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

// Replaces only the children that differ, so that a step neither stutters nor loses the focus.
function update(parent, wanted) {
  const spare = [...parent.children];
  const nodes = wanted.map((node) => {
    const index = spare.findIndex((old) => old.isEqualNode(node));
    return index < 0 ? node : spare.splice(index, 1)[0];
  });
  for (const node of spare) node.remove();
  nodes.forEach((node, index) => parent.children[index] === node || parent.insertBefore(node, parent.children[index] ?? null));
}

const leadingTo = (position) => ({ type: "button", "data-position": JSON.stringify(position) });

// A name's letters, and how many of them at its start do not yet tell it from another name in the match.
function lettersOf(match, name) {
  const letters = [...name];
  const others = [...match.seats.map((bot) => bot.name), ...sidesOf(match).map((side) => teamName(match, side))].filter((other) => other !== name);
  const shared = others.map((other) => [...other]).map((other) => [...letters, null].findIndex((letter, place) => letter !== other[place]));
  return [letters, Math.max(0, ...shared)];
}

// Where it does not fit, a name loses what it shares with another before it loses its end.
function named(match, name) {
  const [letters, shared] = lettersOf(match, name);
  const cut = Math.min(shared - 1, letters.length - 3);
  if (cut < 3) return element("bdi", { title: name }, name);
  return element("bdi", { title: name, class: "alike" }, ...[letters.slice(0, cut), letters.slice(cut)].map((part) => element("span", {}, part.join(""))));
}

// For a sentence or a plate: a long name keeps its start, and its end or the place where it first differs from another.
function shortName(match, name) {
  const [letters, shared] = lettersOf(match, name);
  if (letters.length <= 20) return name;
  const from = shared < 11 ? letters.length - 5 : Math.min(shared - 1, letters.length - 5);
  return `${letters.slice(0, 11).join("")}…${letters.slice(from, from + 5).join("")}${from + 5 < letters.length ? "…" : ""}`;
}

const briefly = (match, name) => element("bdi", { title: name }, shortName(match, name));

const teamMark = (team) => element("span", { class: `mark team-${team}`, "aria-hidden": "true" });
const botsOf = (match, team) => [...new Map(match.seats.filter((_, seat) => match.sides[seat] === team).map((bot) => [bot.name, bot])).values()];
const teamName = (match, team) => botsOf(match, team).map((bot) => bot.name).join(" + ");
const teamWords = (match, team) => botsOf(match, team).flatMap((bot) => [" + ", briefly(match, bot.name)]).slice(1);
const seatName = (match, seat) => match.seat_names?.[seat] ?? `seat ${seat}`;
const seatWords = (match, seat) => [briefly(match, match.seats[seat].name), ` (${seatName(match, seat)})`];
const sidesOf = (match) => [...Array(Math.max(...match.sides) + 1).keys()];
// Of two sides. At a table the person's comes first, as it does in "You win, 88-32".
const inOrder = (match, pair) => (match.sides[match.own_seat] === 1 ? pair.toReversed() : pair);
const figure = (points) => String(+points.toFixed(4)).replace("-", "−");
const scoreText = (match, score) => inOrder(match, score).map(figure).join(Math.min(...score) < 0 ? " to " : " – ");
const faultsOf = (match) => match.faults ?? (match.fault ? [match.fault] : []);
const faultWords = (match, fault) => [...seatWords(match, fault.seat), ` ${fault.summary}`];
const forfeitWords = (match) => [...faultWords(match, match.fault), ", so ", ...teamWords(match, match.winner), " wins by forfeit."];
const ordinal = (place) => place + (["st", "nd", "rd"][place - 1] ?? "th");

// Two sides stand around the `score`. Any other number are listed under it, each with its own of the `results`.
function drawScoreline(match, score, detail = "", results = []) {
  const side = (team) => {
    const links = botsOf(match, team).map((bot) => element("a", bot.page ? { href: bot.page } : {}, named(match, bot.name)));
    const result = results[team] ? [element("b", {}, results[team])] : [];
    const seats = (match.seat_names ?? []).filter((_, seat) => match.sides[seat] === team).join(" and ");
    return element("span", { class: seats ? "team named" : "team" }, seats ? element("small", {}, seats) : teamMark(team), element("span", {}, ...links), ...result);
  };
  const middle = element("span", { class: "score" }, element("b", {}, score), element("small", {}, `${match.id ? `Match ${match.id}` : "Unrated"}${detail}`));
  const sides = sidesOf(match).map(side);
  byId("scoreline").classList.toggle("listed", sides.length !== 2);
  update(byId("scoreline"), sides.length === 2 ? inOrder(match, sides).toSpliced(1, 0, middle) : [middle, ...sides]);
}
