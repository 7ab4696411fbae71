// Covers the board with the game's own viewer, for a replay that has data for one. See arena/game/own_viewer.py.
"use strict";

(() => {
  const drawPicture = Board.draw;
  let shown = null;
  let frame = null;
  let step = 0;

  // The frame has no origin that a message could name.
  const post = (message) => frame.contentWindow.postMessage(message, "*");

  function unpacked(base64) {
    const packed = new Blob([Uint8Array.from(atob(base64), (char) => char.charCodeAt(0))]);
    return new Response(packed.stream().pipeThrough(new DecompressionStream("deflate"))).json();
  }

  // Each match gets a new frame, since a viewer may remember the last. It is inert, so keys and swipes stay ours.
  function open(match) {
    frame?.remove();
    const own = (frame = element("iframe", { id: "own-viewer", title: "The position", sandbox: "allow-scripts", inert: "", src: "assets/own-viewer.html" }));
    own.addEventListener("load", async () => {
      const replay = await unpacked(match.own_viewer.replay);
      if (own !== frame) return;
      post({ replay });
      post({ step });
    }, { once: true });
    document.querySelector(".board").append(own);
    shown = match.id;
  }

  Board.draw = (match, at, ...rest) => {
    drawPicture(match, at, ...rest);
    if (!match.own_viewer) return;
    if (match.id !== shown) open(match);
    step = match.own_viewer.steps[at.step];
    post({ step });
    frame.style.visibility = at.seat === null ? "" : "hidden"; // it shows everything, so one seat's view is the picture
  };
})();
