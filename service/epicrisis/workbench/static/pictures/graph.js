// Where the nodes of a graph go, and the lines between them.

export const NODE = { width: 176, height: 46, across: 48, down: 10 };
const SWEEPS = 4;

// What each shown name uses, looking through those that are not shown.
export function sourcesAmong(shown, definitions) {
  const found = new Map();
  const sources = (name) => {
    if (!found.has(name))
      found.set(name, [...new Set(definitions[name].uses.flatMap((used) => (shown.has(used) ? used : sources(used))))]);
    return found.get(name);
  };
  return new Map([...shown].map((name) => [name, sources(name)]));
}

// Columns by depth. A few sweeps then move each node towards its neighbours, which untangles most lines.
export function layout(sources) {
  const users = new Map([...sources.keys()].map((name) => [name, []]));
  for (const [name, used] of sources) for (const each of used) users.get(each).push(name);
  const depths = new Map();
  const depth = (name) =>
    depths.get(name) ?? depths.set(name, 1 + Math.max(-1, ...sources.get(name).map(depth))).get(name);
  const columns = [];
  for (const name of sources.keys()) {
    const beside = !sources.get(name).length && users.get(name).length;
    (columns[beside ? Math.min(...users.get(name).map(depth)) - 1 : depth(name)] ??= []).push(name);
  }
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
