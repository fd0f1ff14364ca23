// Where the nodes of a graph go, and the lines between them.

export const NODE = { width: 196, height: 46, across: 44, down: 10 };
const SWEEPS = 4;

function remembered(find) {
  const found = new Map();
  return (name) => found.get(name) ?? found.set(name, find(name)).get(name);
}

// What each shown name uses, looking through those that are not shown.
export function sourcesAmong(shown, definitions) {
  const sources = remembered((name) => [
    ...new Set(definitions[name].uses.flatMap((used) => (shown.has(used) ? used : sources(used)))),
  ]);
  return new Map([...shown].map((name) => [name, sources(name)]));
}

// Each node stands just left of its first user. A few sweeps then move it level with its neighbours.
export function layout(sources) {
  const users = new Map([...sources.keys()].map((name) => [name, []]));
  for (const [name, used] of sources) for (const each of used) users.get(each).push(name);
  const depth = remembered((name) => 1 + Math.max(-1, ...sources.get(name).map(depth)));
  const columnOf = remembered((name) =>
    users.get(name).length ? Math.min(...users.get(name).map(columnOf)) - 1 : depth(name),
  );
  const columns = [];
  for (const name of sources.keys()) (columns[columnOf(name)] ??= []).push(name);
  const rows = new Map(columns.flatMap((column) => column.map((name, row) => [name, row])));
  const tallest = Math.max(...columns.map((column) => column.length));
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    for (const column of columns) {
      const pull = (name) => {
        const near = [...sources.get(name), ...users.get(name)];
        return near.length ? near.reduce((sum, each) => sum + rows.get(each), 0) / near.length : rows.get(name);
      };
      const wanted = new Map(column.map((name) => [name, pull(name)]));
      let free = 0;
      column.sort((first, second) => wanted.get(first) - wanted.get(second));
      column.forEach((name, index) => {
        rows.set(name, Math.min(Math.max(free, Math.round(wanted.get(name))), tallest - column.length + index));
        free = rows.get(name) + 1;
      });
    }
  }
  const place = (name, index) => [
    name,
    [index * (NODE.width + NODE.across), rows.get(name) * (NODE.height + NODE.down)],
  ];
  return new Map(columns.flatMap((column, index) => column.map((name) => place(name, index))));
}

export function curve([fromX, fromY], [toX, toY]) {
  const [x, middle] = [fromX + NODE.width, NODE.height / 2];
  return `M${x} ${fromY + middle}C${x + NODE.across} ${fromY + middle} ${toX - NODE.across} ${toY + middle} ${toX} ${toY + middle}`;
}
