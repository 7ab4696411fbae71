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

const named = (name) => element("bdi", { title: name }, name);
// In a sentence, a long name loses its middle, so that the rest stays in sight.
function briefly(name) {
  const letters = [...name];
  return element("bdi", { title: name }, letters.length > 20 ? `${letters.slice(0, 11).join("")}…${letters.slice(-4).join("")}` : name);
}

const teamMark = (team) => element("span", { class: `mark team-${team}`, "aria-hidden": "true" });
const botsOf = (match, team) => [...new Map(match.seats.filter((_, seat) => match.sides[seat] === team).map((bot) => [bot.name, bot])).values()];
const teamName = (match, team) => botsOf(match, team).map((bot) => bot.name).join(" + ");
const teamWords = (match, team) => botsOf(match, team).flatMap((bot) => [" + ", briefly(bot.name)]).slice(1);
const seatWords = (match, seat) => [briefly(match.seats[seat].name), ` (seat ${seat})`];
const sidesOf = (match) => [...Array(Math.max(...match.sides) + 1).keys()];
const faultsOf = (match) => match.faults ?? (match.fault ? [match.fault] : []);
const faultWords = (match, fault) => [...seatWords(match, fault.seat), ` ${fault.summary}`];
const forfeitWords = (match) => [...faultWords(match, match.fault), ", so ", ...teamWords(match, match.winner), " wins by forfeit."];
const ordinal = (place) => place + (["st", "nd", "rd"][place - 1] ?? "th");

// Two sides stand around the `score`. Any other number are listed under it, each with its own of the `results`.
function drawScoreline(match, score, detail = "", results = []) {
  const side = (team) => {
    const links = botsOf(match, team).map((bot) => element("a", bot.page ? { href: bot.page } : {}, named(bot.name)));
    const result = results[team] ? [element("b", {}, results[team])] : [];
    return element("span", { class: "team" }, teamMark(team), element("span", {}, ...links), ...result);
  };
  const middle = element("span", { class: "score" }, element("b", {}, score), element("small", {}, `${match.id ? `Match ${match.id}` : "Unrated"}${detail}`));
  const sides = sidesOf(match).map(side);
  byId("scoreline").classList.toggle("listed", sides.length !== 2);
  update(byId("scoreline"), sides.length === 2 ? [sides[0], middle, sides[1]] : [middle, ...sides]);
}
