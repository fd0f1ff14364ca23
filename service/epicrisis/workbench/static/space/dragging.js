// Moves a handle by pointer or by arrow keys.

import { grain, snapped } from "./drawing.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const KEY_STEPS = 200; // across the frame; Shift takes ten at once

// `begin()` comes before each gesture, and `moved()` after each step of it.
export function draggable(element, handle, chart, { begin, moved }) {
  function move(wanted) {
    const step = handle.limit?.(wanted) ?? wanted;
    if (step.some(Boolean)) {
      handle.move(step);
      moved();
    }
    return step;
  }

  element.addEventListener("pointerdown", (down) => {
    if (down.button) return;
    down.stopPropagation();
    const { frame } = chart;
    const { width, height } = chart.area.getBoundingClientRect();
    const done = [0, 0];
    const follow = ({ clientX, clientY }) => {
      const shares = [(clientX - down.clientX) / width, (down.clientY - clientY) / height];
      const step = frame.map(([low, high], axis) => snapped(shares[axis] * (high - low) - done[axis], frame[axis]));
      move(step).forEach((by, axis) => (done[axis] += by));
    };
    begin?.();
    element.setPointerCapture(down.pointerId);
    element.addEventListener("pointermove", follow);
    element.addEventListener("lostpointercapture", () => element.removeEventListener("pointermove", follow), {
      once: true,
    });
  });

  element.addEventListener("keydown", (event) => {
    if (!ARROWS[event.key] || event.target !== element) return;
    event.preventDefault();
    const size = (extent) => Math.max(grain(extent), snapped((extent[1] - extent[0]) / KEY_STEPS, extent));
    if (!event.repeat) begin?.();
    move(chart.frame.map((extent, axis) => ARROWS[event.key][axis] * size(extent) * (event.shiftKey ? 10 : 1)));
  });
}
