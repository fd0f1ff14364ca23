// A drawing holds each class's membership, exactly as a pack writes it. These are the edits that change its form.

export const SHAPES = ["point", "line", "polyline", "circle", "rectangle", "polygon"];

export const partsOf = (membership) => (membership.minimum ?? membership.maximum)?.flatMap(partsOf) ?? [membership];

export const kindOf = (shape) => Object.keys(shape)[0];

// The arrays that place a shape. Changing them moves it.
export const cornersOf = (shape) =>
  shape.point ? [shape.point] : shape.circle ? [shape.circle.centre] : shape[kindOf(shape)];

// Two decimal places finer than the frame, so that the YAML stays readable.
export const grain = ([low, high]) => 10 ** Math.floor(Math.log10((high - low) / 300));
export const snapped = (value, extent) => Number((Math.round(value / grain(extent)) * grain(extent)).toPrecision(12));

export function addShape(drawing, index, kind, frame) {
  const at = (...steps) =>
    frame.map(([low, high], axis) => snapped(low + (high - low) * (0.5 + 0.1 * steps[axis]), frame[axis]));
  const narrower = frame.toSorted(([a, b], [c, d]) => b - a - (d - c))[0];
  const size = snapped((narrower[1] - narrower[0]) / 10, narrower);
  const shapes = {
    point: at(0, 0),
    line: [at(-1, -1), at(1, 1)],
    polyline: [at(-1, -1), at(0, 1), at(1, -1)],
    circle: { centre: at(0, 0), radius: size },
    rectangle: [at(-1, -1), at(1, 1)],
    polygon: [at(-1, -1), at(1, -1), at(0, 1)],
  };
  const [shape, membership] = [{ [kind]: shapes[kind] }, drawing.memberships[index]];
  const near = (membership.maximum ?? [membership]).find((part) => part.near);
  if (near) near.near.push(shape);
  else
    drawing.memberships[index] = {
      maximum: [
        membership,
        {
          near: [shape],
          points: [
            [0, 1],
            [size, 0],
          ],
        },
      ],
    };
}

// A class cannot lose the last thing that defines it.
export function removal(membership, part, shape) {
  if (part.near.length > 1) return () => part.near.splice(part.near.indexOf(shape), 1);
  const siblings = membership.maximum ?? membership.minimum ?? [];
  return siblings.length > 1 && siblings.includes(part) && (() => siblings.splice(siblings.indexOf(part), 1));
}
