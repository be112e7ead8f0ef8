// An API description, a declaration file or a help text as a map from each name's path to what it promises, so that a
// release's can be compared with today's.
import ts from "typescript";

interface Member {
  parent?: string;
  /** Whether a program gives it or gets it. Unset for a type by itself, which may serve as either. */
  flow?: "in" | "out";
  required?: boolean;
  /** Its types, its literal values, its default and so on. More may come, and none may go. */
  traits: Set<string>;
  min?: number;
  max?: number;
}

type Surface = Map<string, Member>;

function declare(surface: Surface, path: string, facts: Partial<Member> = {}): Member {
  if (!surface.has(path)) surface.set(path, { ...facts, traits: new Set() });
  return surface.get(path)!;
}

/** What a program written against `released` could trip over in `today`. */
export function breaksBetween(released: Surface, today: Surface): string[] {
  const breaks = [];
  for (const [path, was] of released) {
    const now = today.get(path);
    if (!now) {
      if (was.parent === undefined || today.has(was.parent)) breaks.push(`${path} is gone`);
      continue;
    }
    for (const trait of was.traits) if (!now.traits.has(trait)) breaks.push(`${path} has lost ${trait}`);
    if (was.flow === "out" && was.required && !now.required) breaks.push(`${path} may now be absent`);
    if (was.flow === "in" && !was.required && now.required) breaks.push(`${path} is now required`);
    // A scene's fields are described only in an answer, so the ranges of answers count too.
    const { min, max } = was.flow === "in" ? { min: was.min ?? -Infinity, max: was.max ?? Infinity } : was;
    if (now.min > min || now.max < max) breaks.push(`${path} has narrowed to ${now.min ?? ""}…${now.max ?? ""}`);
  }
  for (const [path, { flow, required, parent }] of today) {
    if (flow === "in" && required && !released.has(path) && released.has(parent)) {
      breaks.push(`${path} is new, and required`);
    }
  }
  return breaks;
}

/** Routes, with their parameters, bodies and answers. */
export function httpSurface(openapi): Surface {
  const surface: Surface = new Map();
  const addSchema = (schema, path, facts, refs = []) => {
    const member = declare(surface, path, facts);
    if (schema.$ref) {
      const target = schema.$ref.split("/").slice(1).reduce((node, key) => node[key], openapi);
      if (!refs.includes(target)) addSchema(target, path, facts, [...refs, target]);
    }
    const addChild = (child, suffix, required = false) =>
      addSchema(child, path + suffix, { parent: path, flow: facts.flow, required }, refs);
    for (const type of [schema.type ?? []].flat()) member.traits.add(`the type ${type}`);
    for (const value of schema.enum ?? ("const" in schema ? [schema.const] : [])) {
      member.traits.add(`the value ${JSON.stringify(value)}`);
    }
    if (schema.default !== undefined) member.traits.add(`the default ${JSON.stringify(schema.default)}`);
    member.min ??= schema.minimum ?? schema.minLength ?? schema.minItems;
    member.max ??= schema.maximum ?? schema.maxLength ?? schema.maxItems;
    for (const [name, child] of Object.entries(schema.properties ?? {})) {
      addChild(child, `.${name}`, schema.required?.includes(name));
    }
    schema.prefixItems?.forEach((child, i) => addChild(child, `[${i}]`));
    if (schema.items) addChild(schema.items, "[]");
    if (typeof schema.additionalProperties === "object") addChild(schema.additionalProperties, ".*");
    for (const branch of [schema.anyOf, schema.oneOf, schema.allOf].flatMap((branches) => branches ?? [])) {
      const command = branch.properties?.do;
      if (command) addChild(branch, `(${command.const ?? command.enum})`);
      else addSchema(branch, path, facts, refs);
    }
  };
  for (const [path, methods] of Object.entries(openapi.paths)) {
    for (const [method, { parameters = [], requestBody, responses }] of Object.entries(methods)) {
      const route = `${method.toUpperCase()} ${path}`;
      declare(surface, route);
      for (const { name, schema, required, in: place } of parameters) {
        addSchema(schema, `${route} ${place} ${name}`, { parent: route, flow: "in", required });
      }
      for (const [type, { schema = {} }] of Object.entries(requestBody?.content ?? {})) {
        addSchema(schema, `${route} body ${type}`, { parent: route, flow: "in" });
      }
      for (const [status, { content = {} }] of Object.entries(responses)) {
        declare(surface, `${route} ${status}`, { parent: route });
        for (const [type, { schema = {} }] of Object.entries(content)) {
          addSchema(schema, `${route} ${status} ${type}`, { parent: `${route} ${status}`, flow: "out" });
        }
      }
    }
  }
  return surface;
}

/** A command's arguments, subcommands and flags, from its `--help`. */
export function helpSurface(command: string, help: string): Surface {
  const surface: Surface = new Map(), [usage] = /(?<=^Usage: ).*?(?= {2}|$)/m.exec(help);
  const operands = usage.match(/<.*?>/g) ?? [];
  declare(surface, command).traits.add(`its count of ${operands.length} required arguments`);
  if (usage.includes("...")) surface.get(command).traits.add("its list of arguments");
  const [commands = ""] = /^Commands:$[^]*?\n$/m.exec(help) ?? [];
  for (const name of commands.match(/(?<=^ {2})\w\S*/gm) ?? []) declare(surface, `${command} ${name}`);
  // An entry goes on over the lines that are indented further.
  for (const entry of help.match(/^ {2}-.*(\n {3,}\S.*)*/gm)) {
    const [, short, flag, value] = /^ {2}(?:(-\w), )?(--[\w-]+)(?: (\S+))?/.exec(entry),
      text = entry.replace(/\s+/g, " ");
    const { traits } = declare(surface, `${command} ${flag}`);
    traits.add(value === undefined ? "its use as a switch" : "its value");
    if (short) traits.add(short);
    const choices = /choices: ((?:"[^"]*"(?:, )?)+)/.exec(text)?.[1] ?? (value?.includes("|") ? value : "");
    // These two show the kinds of thing that they take, and not choices.
    if (!["--output", "--rig"].includes(flag)) {
      for (const choice of choices.match(/[\w-]+/g) ?? []) traits.add(`the choice ${choice}`);
    }
    const fallback = /default: "?([^",)]+)/.exec(text)?.[1], variable = /env: (\w+)/.exec(text)?.[1];
    // The default number of workers depends on the machine.
    if (fallback && flag !== "--workers") traits.add(`the default ${fallback}`);
    if (variable) traits.add(`the variable ${variable}`);
  }
  return surface;
}

/** For each module: its exports, and the members, parameters and results that can be reached from them. */
export function librarySurfaces(...modules: string[]): Surface[] {
  const program = ts.createProgram(modules, {
    strict: true,
    noEmit: true,
    allowImportingTsExtensions: true,
    target: ts.ScriptTarget.ESNext,
    module: ts.ModuleKind.Preserve,
    moduleResolution: ts.ModuleResolutionKind.Bundler,
    types: [],
  });
  const checker = program.getTypeChecker();
  const isStandard = (symbol) =>
    symbol?.declarations?.some((node) => program.isSourceFileDefaultLibrary(node.getSourceFile()));
  const isPublic = ({ name, valueDeclaration: node }) =>
    !/^(#|__@|prototype$)/.test(name) &&
    !(node && ts.getCombinedModifierFlags(node) & ts.ModifierFlags.NonPublicAccessibilityModifier);

  function addType(surface, whole, path, facts, above = []) {
    const { traits } = declare(surface, path, facts), { flow } = facts;
    for (const type of whole.isUnion() ? whole.types : [whole]) {
      if (above.includes(type) || type.flags & ts.TypeFlags.Undefined) continue;
      const addChild = (child, suffix, more = {}) =>
        addType(surface, child, path + suffix, { parent: path, flow, ...more }, [...above, type]);
      if (!(type.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection))) {
        traits.add(`the type ${checker.typeToString(type)}`);
      } else if (checker.isArrayLikeType(type)) {
        addChild(type.getNumberIndexType(), "[]");
      } else if (type.objectFlags & (ts.ObjectFlags.Interface | ts.ObjectFlags.Reference) && isStandard(type.symbol)) {
        traits.add(`the type ${type.symbol.name}`);
        if (/^Promise|Iterable$/.test(type.symbol.name)) {
          addChild(checker.getTypeArguments(type)[0], `<${type.symbol.name}>`);
        }
      } else if (flow === "in" && type.symbol?.name === "LoadedRig") {
        // Only `loadRig` makes one, so it may gain members.
        traits.add("the type LoadedRig");
      } else {
        for (const member of type.getProperties().filter(isPublic)) {
          if (member.parent?.flags & ts.SymbolFlags.Interface && isStandard(member.parent)) continue;
          addChild(checker.getTypeOfSymbol(member), `.${member.name}`, {
            required: !(member.flags & ts.SymbolFlags.Optional),
          });
        }
        for (const { type: value } of checker.getIndexInfosOfType(type)) addChild(value, ".*");
        // What a program's own function is given flows out of the library.
        const [given, returned] = flow === "in" ? ["out", "in"] : ["in", "out"];
        for (const signature of [...type.getCallSignatures(), ...type.getConstructSignatures()]) {
          signature.parameters.forEach((parameter, i) => {
            const required = !checker.isOptionalParameter(parameter.valueDeclaration);
            addChild(checker.getTypeOfSymbol(parameter), `(argument ${i + 1})`, { flow: given, required });
          });
          addChild(signature.getReturnType(), "()", { flow: returned });
        }
      }
    }
  }

  return modules.map((file) => {
    const surface: Surface = new Map();
    for (const exported of checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)))) {
      const { name } = exported,
        symbol = exported.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
      if (symbol.flags & ts.SymbolFlags.Value) addType(surface, checker.getTypeOfSymbol(symbol), name, { flow: "out" });
      if (symbol.flags & ts.SymbolFlags.Type) {
        addType(surface, checker.getDeclaredTypeOfSymbol(symbol), `type ${name}`, {});
      }
    }
    return surface;
  });
}
