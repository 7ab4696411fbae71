// Lets a person choose a play by tapping parts of the board in turn, or by reaching them with the keyboard.
"use strict";

const Taps = (() => {
  const FINGER_PIXELS = 24; // a finger may miss a smaller spot, so a tap on one is confirmed
  const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

  let armed = new Map(); // each handle that can be tapped now, with its own role
  let keyboardAt = null; // where the keyboard last chose, to go on from there

  function centreOf(node) {
    const box = node.getBoundingClientRect();
    return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
  }

  // With a direction, only those that lie that way count, and straight ahead is better than aside.
  function focusNearest(nodes, from, [dx, dy] = [0, 0]) {
    const distance = (node) => {
      const { x, y } = centreOf(node);
      const ahead = (x - from.x) * dx + (y - from.y) * dy;
      if (!dx && !dy) return Math.hypot(x - from.x, y - from.y);
      return ahead > 1 ? ahead + 3 * Math.abs((x - from.x) * dy + (y - from.y) * dx) : Infinity;
    };
    const [nearest] = nodes.map((node) => [distance(node), node]).filter(([far]) => far < Infinity).sort(([a], [b]) => a - b);
    nearest?.[1].focus({ preventScroll: true });
  }

  function withdraw() {
    for (const [handle, role] of armed) {
      Object.assign(handle, { role, onclick: null, onkeydown: null }).classList.remove("next", "one-of-few");
      for (const name of ["tabindex", "aria-pressed"]) handle.removeAttribute(name);
    }
    armed = new Map();
    byId("choices").replaceChildren();
  }

  function buttonFor(label, choose) {
    const button = element("button", { type: "button" }, ...label);
    button.onclick = (event) => {
      keyboardAt = event.detail ? null : centreOf(button);
      choose();
    };
    return button;
  }

  // Each offer has its `handles` to tap in turn, a `label` for a button, and `choose`. `tapped` are the taps so far.
  function offer(offers, tapped = []) {
    withdraw();
    const begunBy = (taps) => offers.filter(({ handles }) => taps.every((handle, place) => handles[place] === handle));
    const complete = begunBy(tapped).filter(({ handles }) => handles.length === tapped.length);
    const next = new Set(begunBy(tapped).flatMap(({ handles }) => handles[tapped.length] ?? []));
    const first = offers.flatMap(({ handles }) => handles.slice(0, 1));

    function tap(handle, isUnsure) {
      if (!next.has(handle) && handle === tapped.at(-1)) return complete.length === 1 && !next.size ? complete[0].choose() : offer(offers);
      const taps = next.has(handle) ? [...tapped, handle] : [handle];
      const [only, ...others] = begunBy(taps);
      if (only?.handles.length === taps.length && !others.length && !isUnsure) only.choose();
      else offer(offers, only ? taps : []);
    }

    for (const handle of new Set([...first, ...tapped, ...next])) {
      armed.set(handle, handle.role);
      Object.assign(handle, { role: "button", tabIndex: 0 });
      if (tapped.includes(handle)) handle.setAttribute("aria-pressed", true);
      handle.classList.toggle(tapped.length ? "next" : "one-of-few", next.has(handle) && (tapped.length > 0 || next.size <= 20));
      handle.onclick = (event) => {
        keyboardAt = null;
        tap(handle, event.pointerType === "touch" && Math.max(handle.offsetWidth, handle.offsetHeight) < FINGER_PIXELS);
      };
      handle.onkeydown = (event) => {
        if (![" ", "Enter", "Escape", ...Object.keys(ARROWS)].includes(event.key)) return;
        event.preventDefault();
        keyboardAt = centreOf(handle);
        if (event.key in ARROWS) focusNearest([...(next.size ? next : armed.keys())], keyboardAt, ARROWS[event.key]);
        else if (event.key === "Escape") offer(offers);
        else tap(handle, false);
      };
    }
    const buttons = complete.map(({ label, choose }) => buttonFor(tapped.length && complete.length === 1 ? ["Play ", ...label] : label, choose));
    byId("choices").replaceChildren(...buttons);
    if (keyboardAt) focusNearest([...next, ...buttons], keyboardAt);
  }

  return { offer, withdraw };
})();
