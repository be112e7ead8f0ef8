import { quote } from "../errors.ts";
import type { Vec3 } from "../math/vec3.ts";
import { invalidFbx, isUsableNumber } from "./limits.ts";
import { type FbxFields, numberOf, type RecordValue, textOf } from "./record.ts";

/** A property's record has its name, two names of its type and its flags before its value. */
const VALUE_AT = 4;

/** An object's named settings. Those that it leaves out come from the file's template for its class. */
export class Properties {
  readonly #owner: string;
  readonly #own: ReadonlyMap<string, readonly RecordValue[]>;
  readonly #template: Properties | undefined;

  /** `owner` is for messages. */
  constructor(owner: string, fields: FbxFields, template?: Properties) {
    this.#owner = owner;
    this.#own = new Map(fields.within("Properties70").all("P").map(({ values }) => [textOf(values[0]), values]));
    this.#template = template;
  }

  has(name: string): boolean {
    return this.#values(name) !== undefined;
  }

  number(name: string, fallback: number): number {
    return this.#component(name, 0) ?? fallback;
  }

  vector(name: string, fallback: Vec3): Vec3 {
    const component = (axis: number): number => this.#component(name, axis) ?? fallback[axis];
    return [component(0), component(1), component(2)];
  }

  text(name: string): string {
    return textOf(this.#values(name)?.[VALUE_AT]);
  }

  #values(name: string): readonly RecordValue[] | undefined {
    return this.#own.get(name) ?? (this.#template && this.#template.#values(name));
  }

  #component(name: string, index: number): number | undefined {
    const value = numberOf(this.#values(name)?.[VALUE_AT + index]);
    if (value === undefined || isUsableNumber(value)) return value;
    throw invalidFbx(`has ${value} in ${quote(name)} of ${this.#owner}`);
  }
}
