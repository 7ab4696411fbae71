// Charts one number of the bots' notes over the whole match, with a line for each seat.
"use strict";

const NoteChart = (() => {
  const SIZE = 1000;
  let drawn = null;
  let points = [];

  function shape(tag, attributes) {
    const node = document.createElementNS(byId("note-lines").namespaceURI, tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    return node;
  }

  const short = (value) => String(+value.toPrecision(4)).replace("-", "−");

  // A seat has the colour of its side, and its partner a dashed line.
  function styleOf(match, seat) {
    const isPartner = match.sides.indexOf(match.sides[seat]) !== seat;
    return `line-${match.sides[seat] % 6}${isPartner ? " partner" : ""}`;
  }

  function drawLines(match, notes, field, across, dealStarts) {
    points = notes.filter((note) => note.numbers.has(field)).map((note) => ({ ...note, x: across(note.place), value: note.numbers.get(field) }));
    const low = points.reduce((least, { value }) => Math.min(least, value), Infinity);
    const high = points.reduce((most, { value }) => Math.max(most, value), -Infinity);
    // Halves, because the difference of the largest numbers is no number.
    const down = (value) => (high === low ? SIZE / 2 : SIZE * ((high / 2 - value / 2) / (high / 2 - low / 2)));
    const seats = [...new Set(points.map(({ seat }) => seat))].sort((a, b) => a - b);
    const lineOf = (seat) => {
      const own = points.filter((point) => point.seat === seat).map(({ x, value }) => `${x},${down(value)}`);
      return shape("polyline", { class: styleOf(match, seat), points: [own[0], ...own].join(" ") }); // a lone point is a dot
    };
    const grid = dealStarts.map((x) => `M${x},0V${SIZE}`).join("") + (low < 0 && high > 0 ? `M0,${down(0)}H${SIZE}` : "");
    byId("note-lines").replaceChildren(shape("path", { class: "grid", d: grid }), shape("path", { id: "note-now" }), ...seats.map(lineOf));
    byId("note-high").textContent = short(high);
    byId("note-low").textContent = short(low);
    byId("note-seats").replaceChildren(...seats.map((seat) => element("span", {}, element("i", { class: styleOf(match, seat) }), ...seatWords(match, seat))));
  }

  // `notes` are those in view, each with its `place`. `lastSteps` has the length of each deal.
  function draw(match, at, notes, lastSteps) {
    const stepsBefore = (deal) => lastSteps.slice(0, deal).reduce((sum, steps) => sum + steps, 0);
    const across = ({ deal, step }) => (SIZE * (stepsBefore(deal) + step)) / (stepsBefore(lastSteps.length) || 1);
    const list = byId("note-field");
    if (drawn?.match !== match || drawn.seat !== at.seat || drawn.field !== list.value) {
      const fields = [...new Set(notes.flatMap((note) => [...note.numbers.keys()]))].slice(0, 100);
      const field = fields.includes(list.value) ? list.value : fields[0];
      list.replaceChildren(...fields.map((name) => new Option(name, name, false, name === field)));
      byId("note-chart").hidden = !fields.length;
      drawn = { match, seat: at.seat, field: list.value };
      if (fields.length) drawLines(match, notes, field, across, lastSteps.map((_, deal) => across({ deal, step: 0 })).slice(1));
    }
    byId("note-now")?.setAttribute("d", `M${across(at)},0V${SIZE}`);
  }

  function placeNear(event) {
    const box = byId("note-lines").getBoundingClientRect();
    const x = (SIZE * (event.clientX - box.left)) / box.width;
    return points.reduce((best, point) => (Math.abs(point.x - x) < Math.abs(best.x - x) ? point : best)).place;
  }

  return { draw, placeNear };
})();
