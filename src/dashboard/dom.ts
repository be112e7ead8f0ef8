// The only way in which the pages make elements. Strings become text nodes, so a user's text is never markup.

type Child = Node | string | false | undefined;

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<Omit<HTMLElementTagNameMap[Tag], "innerHTML" | "outerHTML">> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child !== false && child !== undefined));
  return made;
}

export function svgElement(
  tag: string,
  attributes: Record<string, string | number>,
  ...children: (Node | string)[]
): SVGElement {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

export const byId = <Found extends HTMLElement = HTMLElement>(id: string): Found =>
  document.getElementById(id) as Found;

/** Leaves unchanged text alone, so that screen readers do not repeat it and a selection survives. */
export function setText(target: HTMLElement, text: string): void {
  if (target.textContent !== text) target.textContent = text;
}

/** A click handler for which a double click is one click. */
export const singleClick = (act: () => unknown) => ({ detail: clicks }: MouseEvent): void => {
  if (clicks < 2) act();
};

/** An option of a menu. */
export type Choice = readonly [value: string, label: string];

/** Leaves unchanged options alone, so that an open menu stays open. */
export function setChoices(select: HTMLSelectElement, choices: readonly Choice[], value: string): void {
  const shown = [...select.options].map((option) => [option.value, option.textContent]);
  if (JSON.stringify(shown) !== JSON.stringify(choices)) {
    select.replaceChildren(...choices.map(([value, label]) => element("option", { value }, label)));
  }
  if (select.value !== value) select.value = value;
}

/** Text in which `backticks` mark code. */
export const withCode = (text: string): (Node | string)[] =>
  text.split("`").map((piece, i) => i % 2 ? element("code", {}, piece) : piece);

export function download(file: Blob, name: string): void {
  const href = URL.createObjectURL(file);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Minutes, seconds and tenths. */
export function clockText(seconds: number): string {
  const tenths = Math.round(10 * seconds);
  return `${Math.floor(tenths / 600)}:${(tenths % 600 / 10).toFixed(1).padStart(4, "0")}`;
}

export const messageOf = (error: unknown): string => error instanceof Error ? error.message : String(error);
