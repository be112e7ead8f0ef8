// AssemblyScript has no structs on the stack, and V8 keeps every load and store that it is given, which halves the
// kernels' speed. So scratch vectors are placed at addresses from LOCAL up, and here become WASM locals. There is no
// memory at those addresses, so the build refuses any use of them that a local cannot stand in for.

/** A module in the text format, and the value that LOCAL had when it was compiled. */
export interface Compiled {
  readonly text: string;
  readonly local: number;
}

const RULE =
  `A scratch vector (LOCAL + memory.data(…)) becomes WASM locals. So its address must be a constant at every use,
it must be read and written as whole v128s, and it lasts for one call of one function, after inlining.
  To choose between vectors, choose the values with a mask: out.copy(a).take(mask, b), or pick(mask, a.x, b.x).
    The optimiser may turn even an if or a ?: between their values into a choice of address.
  To read one lane, use f32x4.extract_lane.
  To share one with a function that is not inlined, end its recursion, or make it smaller.
  To index vectors, or keep them between calls, put them in memory: memory.data(…) without LOCAL.`;

/** The module's header (its globals and data), then each function. */
const partsOf = (text: string): string[] => text.split(/^(?= \(func )/m);

const nameOf = (part: string): string | undefined => part.match(/^ \(func (\S+)/)?.[1];

/** The inliner numbers its labels with a counter that runs on from one compilation to the next. */
const withoutLabels = (code: string): string => code.replace(/\$__inlined_func[^\s)]*/g, "");

/** Turns each aligned v128 load or store at a constant scratch address into the use of a local. */
function promote({ text, local }: Compiled): string[] {
  return partsOf(text).map((part) => {
    const locals = new Set<string>();
    const code = part.replace(
      /\(v128\.(load|store)\s+\(i32\.const (\d+)\)/g,
      (whole, access: string, address: string) => {
        const offset = +address - local;
        if (offset < 0 || offset >= 2 ** 24 || offset % 16 !== 0) return whole;
        locals.add(` (local $scratch${offset} v128)`);
        return `(local.${access === "load" ? "get" : "set"} $scratch${offset}`;
      },
    );
    return code.replace("\n", `${[...locals].join("")}\n`);
  });
}

/** Whether a function reads a scratch local before the first instruction that writes it. */
function readsUnwritten(code: string): boolean {
  // An instruction runs at its closing parenthesis, after its operands.
  const written = new Set<string>(), open: RegExpExecArray[] = [];
  for (const token of code.matchAll(/\((?:local\.(get|set) (\$scratch\d+))?|\)/g)) {
    if (token[0] !== ")") open.push(token);
    else {
      const [, access, name] = open.pop() ?? [];
      if (access === "set") written.add(name);
      else if (access === "get" && !written.has(name)) return true;
    }
  }
  return false;
}

const calleesOf = (code: string): string[] => Array.from(code.matchAll(/\(call ([^\s)]+)/g), ([, callee]) => callee);

/** The function `entry`, and every function that it calls, directly or not. */
function callTree(entry: string, functions: ReadonlyMap<string, string>): string[] {
  const names = new Set([entry]);
  for (const name of names) {
    for (const callee of calleesOf(functions.get(name) ?? "")) names.add(callee);
  }
  return [...names].filter((name) => functions.has(name));
}

/** What is wrong with the kernel that starts at the function `entry`, if anything. */
function faultOf(
  entry: string,
  functions: ReadonlyMap<string, string>,
  escaped: ReadonlySet<string>,
): string | undefined {
  const names = callTree(entry, functions), used = new Set<string>();
  if (names.some((name) => escaped.has(name))) {
    return "uses a scratch address other than in a constant v128 load or store";
  }
  for (const name of names) {
    const recursive = callTree(name, functions).some((other) => calleesOf(functions.get(other)!).includes(name));
    for (const [, vector] of functions.get(name)!.matchAll(/\(local (\$scratch\d+)/g)) {
      if (recursive || used.has(vector)) return `shares a scratch vector across a call that was not inlined (${name})`;
      used.add(vector);
    }
  }
  if (names.some((name) => readsUnwritten(functions.get(name)!))) return "reads a scratch vector before writing it";
}

/**
 * Returns `module` with its scratch vectors as locals, or throws. `shifted` is the same source, compiled with another
 * value of LOCAL. Once promoted, the two differ exactly where an address survives, however the optimiser has folded it
 * into other constants, and ordinary integers cannot be mistaken for one.
 */
export function promoteScratch(module: Compiled, shifted: Compiled): string {
  const parts = promote(module), others = new Set(promote(shifted).map(withoutLabels)), [header, ...bodies] = parts;
  const functions = new Map(bodies.map((code) => [nameOf(code)!, code]));
  const escaped = new Set(bodies.filter((code) => !others.has(withoutLabels(code))).map((code) => nameOf(code)!));

  const faults = others.has(header) ? [] : ["A global or a table holds a scratch address."];
  for (const [, kernel, entry] of header.matchAll(/\((?:export "([^"]+)" \(func|start) ([^\s)]+)/g)) {
    const fault = faultOf(entry, functions, escaped);
    if (fault) faults.push(`${kernel ? `The kernel "${kernel}"` : "Top-level code"} ${fault}.`);
  }
  if (faults.length > 0) throw new Error(`${faults.join("\n")}\n${RULE}`);
  return parts.join("");
}
