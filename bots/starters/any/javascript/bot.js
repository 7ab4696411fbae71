// A bot for any game: it rates each legal play, and makes the best.
// It reads one JSON message a line, and answers "hello" and "turn". Log with console.error: stdout is for replies.
const readline = require("node:readline");

// The view is all that this seat may know. While every play rates the same, the first is made.
function rate(view, play) {
  return 0;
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
