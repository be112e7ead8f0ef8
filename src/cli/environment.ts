import process from "node:process";
import { Command } from "commander";
import type { Option } from "commander";

const ON = /^(1|true|yes|on)$/i, OFF = /^(0|false|no|off|)$/i;

/** A command whose every flag has an environment variable: `--view-token` has POSEWIRE_VIEW_TOKEN. The flag wins. */
export class EnvironmentCommand extends Command {
  override addOption(option: Option): this {
    const variable = `POSEWIRE_${option.name().toUpperCase().replaceAll("-", "_")}`;
    super.addOption(option.env(variable));
    if (!option.isBoolean()) return this;
    // To commander a switch is on if its variable exists at all, even as POSEWIRE_DEMO=0.
    return this.on(`optionEnv:${option.name()}`, () => {
      const text = process.env[variable]!;
      if (!ON.test(text) && !OFF.test(text)) this.error(`error: ${variable} is ${JSON.stringify(text)}: give 1 or 0.`);
      this.setOptionValueWithSource(option.attributeName(), ON.test(text), "env");
    });
  }
}
