// Runs in Kaggle's viewer, and makes it leave the controls to the arena.
"use strict";

(() => {
  let step = 0;
  const repeat = () => postMessage({ step, parentHandlesUi: true }, "*");

  addEventListener("message", ({ source, data }) => {
    if (source !== parent) return;
    if (data.replay) postMessage({ agents: data.replay.info.TeamNames.map((name, index) => ({ name, index })) }, "*");
    step = data.step ?? step;
  });

  // It starts to play by itself, and listens only a moment after it has drawn its controls. So ask until they are gone.
  setInterval(() => document.querySelector("input[type=range]") && repeat(), 30);
})();
