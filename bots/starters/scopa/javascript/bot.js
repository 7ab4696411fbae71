// A Scopa d'Assi bot: it rates each legal play, and makes the best.
// It reads one JSON message a line, and answers "hello" and "turn". Log with console.error: stdout is for replies.
const readline = require("node:readline");

// A card is a rank and a suit, such as "7d" or "10b".
const rank = (card) => parseInt(card, 10);

// Every card counts; coins and sevens count towards other points too, and 7d is a point by itself.
function worth(card) {
  return 1 + 2 * card.endsWith("d") + 3 * (rank(card) === 7) + 10 * (card === "7d");
}

// The view also has hand, captured, recent, score and more.
function rate(view, { card, take }) {
  if (take.length === 0) return -worth(card);
  const scopa = take.length === view.table.length && rank(card) !== 1;
  // An idea to try: could the next player sweep what is left on the table?
  return take.reduce((sum, taken) => sum + worth(taken), worth(card)) + 15 * scopa;
}

function choose({ view, legal }) {
  return legal.reduce((best, play) => (rate(view, play) > rate(view, best) ? play : best));
}

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const message = JSON.parse(line);
  if (message.type === "hello") console.log(JSON.stringify({ ready: true }));
  if (message.type === "turn") console.log(JSON.stringify(choose(message)));
  // Other messages need no answer.
});
