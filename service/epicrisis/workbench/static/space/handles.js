// What can be dragged in a drawing. A handle has a `label`, a place `at()` and `move(step)`, and may have a `guide()`
// to draw, an `alter()` that adds or removes a corner, and `limit(step)`.

import { tidy } from "../pictures/chart.js";
import { cornersOf, grain, kindOf, partsOf } from "./drawing.js";

const FAR = 10; // frames: as good as endless
const CIRCLE_CORNERS = 72;
const EDGE_SAMPLES = 40;

const between = (start, end, share) => start.map((value, axis) => value + share * (end[axis] - value));
const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;
const centre = (points) => [0, 1].map((axis) => mean(points.map((point) => point[axis])));
const shift = (points, step) =>
  points.forEach((point) => step.forEach((by, axis) => (point[axis] = tidy(point[axis] + by))));

// The places of a curve's turns along its axis, each as an object and a key.
function turnsOf(part) {
  const corners = part.triangle ?? part.trapezoid;
  return (
    part.points?.map((point) => [point, 0]) ??
    corners?.map((_, index) => [corners, index]) ?? [[part.gaussian ?? part.sigmoid, "centre"]]
  );
}

// Classes whose curves turn at the same values share a boundary, and move together.
export function boundaryHandles(drawing, chart, titles) {
  const shared = new Map();
  for (const part of drawing.memberships.flatMap(partsOf).filter((each) => each.over)) {
    const key = `${part.over} ${turnsOf(part).map(([holder, key]) => holder[key])}`;
    shared.set(key, [...(shared.get(key) ?? []), part]);
  }
  const counts = [0, 0];
  return [...shared.values()].flatMap((parts, number) => {
    const axis = parts[0].over === "y1" ? 0 : 1;
    const rank = counts[axis]++;
    const values = () => turnsOf(parts[0]).map(([holder, key]) => holder[key]);
    const point = (value, share) => {
      const [low, high] = chart.frame[1 - axis];
      return axis ? [low + share * (high - low), value] : [value, low + share * (high - low)];
    };
    const handle = (label, kind, turns, limit = (by) => by) => {
      const value = () => mean(turns.map((turn) => values()[turn]));
      const along = kind === "boundary" ? 0.96 : 0.9 - 0.05 * (turns[0] % 2); // close edges must not hide each other
      return {
        label: `${label} on ${titles[axis]}`,
        kind: `${kind} ${axis ? "up" : "across"}`,
        at: () => point(value(), along - 0.17 * (rank % 5)),
        value: () => [value()],
        guide: () => [point(value(), 0), point(value(), 1)],
        limit: (step) => step.map((by, each) => (each === axis ? limit(by) : 0)),
        move(step) {
          for (const [holder, key] of parts.flatMap((part) => turns.map((turn) => turnsOf(part)[turn]))) {
            holder[key] = tidy(holder[key] + step[axis]);
          }
        },
      };
    };
    const shortOfNeighbours = (turn) => (by) => {
      const [before = -Infinity, own, after = Infinity] = [-1, 0, 1].map((each) => values()[turn + each]);
      const gap = grain(chart.frame[axis]);
      return Math.max(Math.min(0, before + gap - own), Math.min(by, Math.max(0, after - gap - own)));
    };
    const all = [...values().keys()];
    const turns = all.map((turn) =>
      handle(`Edge ${turn + 1} of the overlap round boundary ${number + 1}`, "turn", [turn], shortOfNeighbours(turn)),
    );
    return [handle(`Boundary ${number + 1}`, "boundary", all), ...(all.length > 1 ? turns : [])];
  });
}

export function outlineOf(shape, chart) {
  const corners = cornersOf(shape);
  if (shape.circle) {
    const around = (turn) =>
      [Math.cos, Math.sin].map(
        (wave, axis) => corners[0][axis] + shape.circle.radius * wave((2 * Math.PI * turn) / CIRCLE_CORNERS),
      );
    return Array.from({ length: CIRCLE_CORNERS + 1 }, (_, turn) => around(turn));
  }
  if (shape.rectangle) {
    const [[left, bottom], [right, top]] = corners;
    return [
      [left, bottom],
      [right, bottom],
      [right, top],
      [left, top],
      [left, bottom],
    ];
  }
  if (shape.line) {
    const frames = Math.hypot(
      ...chart.frame.map(([low, high], axis) => (corners[1][axis] - corners[0][axis]) / (high - low)),
    );
    return [-1, 1].map((side) => between(...corners, (side * FAR) / (frames || 1)));
  }
  return shape.polygon || shape.point ? [...corners, corners[0]] : corners;
}

export function shapeHandles(shape, name, chart) {
  const [kind, corners] = [kindOf(shape), cornersOf(shape)];
  const inSight = (points) =>
    points.some((point) => chart.holds(point)) ? points.filter((point) => chart.holds(point)) : points;
  const along = (start, end) =>
    Array.from({ length: EDGE_SAMPLES + 1 }, (_, index) => between(start, end, index / EDGE_SAMPLES));
  const clamped = (point) =>
    point.map((value, axis) => Math.min(chart.frame[axis][1], Math.max(chart.frame[axis][0], value)));
  const whole = {
    label: `Move ${name}`,
    kind: "whole",
    at: () => centre(corners.map(clamped)),
    move: (step) => shift(corners, step),
  };
  if (shape.point) return [whole];
  if (shape.circle) {
    const radius = {
      label: `Radius of ${name}`,
      kind: "corner",
      at: () => [corners[0][0] + shape.circle.radius, corners[0][1]],
      value: () => [shape.circle.radius],
      limit: ([by]) => [Math.max(by, grain(chart.frame[0]) - shape.circle.radius), 0],
      move: ([by]) => (shape.circle.radius = tidy(shape.circle.radius + by)),
    };
    return [whole, radius];
  }
  const fewest = { polygon: 3, polyline: 2 }[kind];
  const corner = (point, index) => ({
    label: `Corner ${index + 1} of ${name}`,
    kind: "corner",
    at: () => point,
    move: (step) => shift([point], step),
    alter: corners.length > fewest && (() => corners.splice(index, 1)),
  });
  const side = (start, index) => {
    const end = corners[(index + 1) % corners.length];
    return {
      label: `Side ${index + 1} of ${name}`,
      kind: "side",
      at: () => centre(inSight(along(start, end))),
      move: (step) => shift([start, end], step),
      alter() {
        corners.splice(
          index + 1,
          0,
          this.at().map((value) => Number(value.toPrecision(4))),
        );
      },
    };
  };
  const sides = fewest ? corners.slice(0, shape.polygon ? undefined : -1).map(side) : [];
  return [whole, ...corners.map(corner), ...sides];
}
