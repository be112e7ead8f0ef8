import { Command, Option, type ParseOptionsResult } from "commander";
import type { z } from "zod";
import { flagName } from "../errors.ts";
import { fromText, isNumber, type OptionFacts, optionFacts } from "../server/http/option-text.ts";

function flagFor(name: string, facts: OptionFacts): Option {
  const flag = flagName(name);
  if (facts.default === true) return new Option(`--no-${flag}`, facts.description!.replace(/^Report/, "Leave out"));
  if (facts.type === "boolean") return new Option(`--${flag}`, facts.description);
  const value = facts.enum?.join("|") ?? { number: "n", integer: "n", array: "list" }[facts.type!] ?? "value";
  const fallback = facts.default === undefined ? "" : ` (default: ${facts.default})`;
  return new Option(`--${flag} ${facts.anyOf ? "[n]" : `<${value}>`}`, facts.description + fallback)
    .argParser((text) => fromText(facts, text));
}

/** A command that takes flags from the schemas of options. */
export class SchemaCommand extends Command {
  override createCommand(name?: string): SchemaCommand {
    return new SchemaCommand(name);
  }

  /** A flag for each option, with the schema's own words. The schema checks the values later. */
  flagsFrom(...schemas: z.ZodObject[]): this {
    for (const schema of schemas) for (const [name, facts] of optionFacts(schema)) this.addOption(flagFor(name, facts));
    return this;
  }

  /** A flag whose number may be left out takes only a number. Commander would take a file after it too. */
  override parseOptions(given: string[]): ParseOptionsResult {
    const args = [...given];
    for (let i = 0; i < args.length && args[i] !== "--"; i++) {
      const flag = this.options.find(({ long, short }) => args[i] === long || args[i] === short);
      if (flag?.required) i++;
      else if (flag?.optional && !isNumber(args[i + 1] ?? "")) args[i] += "=true";
    }
    return super.parseOptions(args);
  }
}
