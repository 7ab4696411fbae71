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
const forfeitWords = (match) => [...seatWords(match, match.fault.seat), ` ${match.fault.summary}, so `, ...teamWords(match, match.winner), " wins by forfeit."];

function drawScoreline(match, score, detail = "") {
  const side = (team) => {
    const links = botsOf(match, team).map((bot) => element("a", bot.page ? { href: bot.page } : {}, named(bot.name)));
    return element("span", { class: "team" }, teamMark(team), element("span", {}, ...links));
  };
  const middle = element("span", { class: "score" }, element("b", {}, score), element("small", {}, `${match.id ? `Match ${match.id}` : "Unrated"}${detail}`));
  update(byId("scoreline"), [side(0), middle, side(1)]);
}
