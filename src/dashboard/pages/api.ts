// The API reference, drawn from the service's own OpenAPI description.
import { byId, element, messageOf, withCode } from "../dom.ts";
import { setUpHeader } from "../header.ts";
import { getJson } from "../service.ts";

interface Schema {
  readonly $ref?: string;
  readonly type?: string | string[];
  readonly description?: string;
  readonly enum?: unknown[];
  readonly const?: unknown;
  readonly default?: unknown;
  readonly minimum?: number;
  readonly maximum?: number;
  readonly items?: Schema;
  readonly prefixItems?: Schema[];
  readonly anyOf?: Schema[];
  readonly oneOf?: Schema[];
  readonly properties?: Record<string, Schema>;
  readonly additionalProperties?: Schema | boolean;
  readonly required?: string[];
}

type Content = Record<string, { schema?: Schema; example?: unknown }>;

interface Operation {
  readonly operationId?: string;
  readonly tags?: string[];
  readonly summary?: string;
  readonly description?: string;
  readonly parameters?: { name: string; in: string; required?: boolean; description?: string; schema?: Schema }[];
  readonly requestBody?: { content: Content };
  readonly responses: Record<string, { description: string; content?: Content }>;
}

interface Description {
  readonly paths: Record<string, Record<string, Operation>>;
  readonly components?: { schemas?: Record<string, Schema> };
}

/** The schemas that a `$ref` can name. */
let named: Record<string, Schema> = {};

const resolve = (schema: Schema = {}): Schema => ({ ...named[schema.$ref?.split("/").at(-1) ?? ""], ...schema });

function typeText(unresolved?: Schema): string {
  const { enum: values, anyOf, oneOf, prefixItems, items, type } = resolve(unresolved);
  if (values) return values.map((value) => JSON.stringify(value)).join(" | ");
  if (anyOf ?? oneOf) return (anyOf ?? oneOf)!.map(typeText).join(" | ");
  if (prefixItems) return `[${prefixItems.map(typeText).join(", ")}]`;
  return items ? `array of ${typeText(items)}` : [type ?? []].flat().join(" | ");
}

function facts(schema: Schema, required = false): string {
  const { minimum = -Infinity, maximum = Infinity } = schema;
  return [
    typeText(schema),
    minimum > Number.MIN_SAFE_INTEGER && maximum < Number.MAX_SAFE_INTEGER && `${minimum} to ${maximum}`,
    "default" in schema ? `default ${JSON.stringify(schema.default)}` : required && "required",
  ].filter(Boolean).join(" · ");
}

function entry(name: string, description: string | undefined, small: string, more?: Node): HTMLElement {
  const meaning = element("dd", {}, ...withCode(description ?? ""), element("small", {}, small), more);
  return element("div", {}, element("dt", {}, element("code", {}, name)), meaning);
}

const list = (entries: HTMLElement[]): HTMLElement => element("dl", { className: "fields" }, ...entries);

/** The objects inside a schema, looking through arrays, tables by name, and alternatives. */
function objectsIn(unresolved: Schema): Schema[] {
  const schema = resolve(unresolved), each = schema.items ?? schema.additionalProperties;
  const inner = typeof each === "object" ? [each] : schema.anyOf ?? schema.oneOf ?? [];
  return schema.properties ? [schema] : inner.flatMap(objectsIn);
}

function fields(schema: Schema = {}): Node {
  const objects = objectsIn(schema), all = new DocumentFragment();
  all.append(...objects.map((object) => fieldsOf(object, objects.length > 1)));
  return all;
}

/** What tells an alternative from the others: a field that can have one value, or else the fields that it needs. */
function discriminatorOf({ properties, required = [] }: Schema): string {
  const signs = Object.entries(properties!).flatMap(([name, field]) => {
    const values = resolve(field).enum ?? [resolve(field).const];
    return values.length === 1 && values[0] !== undefined ? `${name}: ${JSON.stringify(values[0])}` : [];
  });
  return signs[0] ?? required.slice(0, 3).join(", ");
}

/** Filled when opened, so that a schema that holds itself does no harm. */
function fieldsOf(object: Schema, isAlternative: boolean): HTMLElement {
  const properties = Object.entries(object.properties!);
  const count = `${properties.length} field${properties.length === 1 ? "" : "s"}`;
  const title = [isAlternative && discriminatorOf(object), count, isAlternative && object.description].filter(Boolean)
    .join(" · ");
  const details = element("details", {}, element("summary", {}, title));
  details.addEventListener("toggle", () => {
    details.append(list(properties.map(([name, unresolved]) => {
      const field = resolve(unresolved);
      return entry(name, field.description, facts(field, object.required?.includes(name)), fields(field));
    })));
  }, { once: true });
  return details;
}

function contentEntry(name: string, description: string, content: Content = {}): HTMLElement {
  const { schema: unresolved, example } = Object.values(content)[0] ?? {}, schema = resolve(unresolved);
  const more = fields(schema);
  if (example) {
    // An innermost object, such as a joint, stays on one line.
    const text = JSON.stringify(example, null, 2).replace(/\{[^{}]*\}/g, (flat) => flat.replace(/\s+/g, " "));
    more.appendChild(element("details", {}, element("summary", {}, "An example"), element("pre", {}, text)));
  }
  return entry(name, `${description} ${schema.description ?? ""}`, Object.keys(content).join(", "), more);
}

function route(path: string, method: string, operation: Operation): HTMLElement {
  const { operationId, summary, description, parameters = [], requestBody, responses } = operation;
  const part = (title: string, entries: HTMLElement[]): HTMLElement[] =>
    entries.length > 0 ? [element("h3", {}, title), list(entries)] : [];
  const parametersIn = (place: string): HTMLElement[] =>
    parameters.filter((parameter) => parameter.in === place).map(({ name, description, schema, required }) =>
      entry(name, description ?? resolve(schema).description, facts(resolve(schema), required))
    );
  const answers = Object.entries(responses).map(([status, { description, content }]) =>
    contentEntry(status === "default" ? "4xx, 5xx" : status, description, content)
  );
  const heading = [
    element("b", { className: `method ${method}` }, method),
    element("code", {}, path),
    element("span", {}, ...withCode(summary ?? "")),
  ];
  const body = [
    description !== undefined && element("p", {}, ...withCode(description)),
    ...part("Path", parametersIn("path")),
    ...part("Query", parametersIn("query")),
    ...part("Request", requestBody ? [contentEntry("body", "", requestBody.content)] : []),
    ...part("Answers", answers),
  ];
  const properties = { className: "route", id: operationId ?? "", open: location.hash === `#${operationId}` };
  return element("details", properties, element("summary", {}, ...heading), element("div", {}, ...body));
}

setUpHeader();
try {
  const { paths, components } = await getJson<Description>("/openapi.json");
  named = components?.schemas ?? {};
  const routes = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ path, method, operation }))
  );
  const sections = [...Map.groupBy(routes, ({ operation }) => operation.tags?.[0] ?? "Other")].map(([tag, members]) =>
    element("section", {}, element("h2", {}, tag), ...members.map((one) => route(one.path, one.method, one.operation)))
  );
  byId("reference").replaceChildren(...sections);
} catch (error) {
  byId("reference").replaceChildren(element("p", { role: "alert" }, messageOf(error)));
}
