// The controls, in a tab for each thing that people come to do. A browser tab keeps its choice over a reload.
import { byId } from "../dom.ts";

type TabName = "start" | "motion" | "takes" | "scene" | "room" | "camera";

const KEY = "posewire-tab";
const STEPS: Readonly<Record<string, number>> = { ArrowLeft: -1, ArrowRight: 1 };

const tabs = (): HTMLElement[] => [...document.querySelectorAll<HTMLElement>("[role=tab]")];
const nameOf = (tab: HTMLElement): TabName => tab.id.replace("tab-", "") as TabName;

const listeners: ((name: TabName) => void)[] = [];

/** Call before `setUpTabs`, to hear of the first tab too. */
export const onTab = (listener: (name: TabName) => void): void => void listeners.push(listener);

export function showTab(name: TabName): void {
  for (const tab of tabs()) {
    const isChosen = nameOf(tab) === name;
    tab.ariaSelected = String(isChosen);
    tab.tabIndex = isChosen ? 0 : -1;
    byId(`panel-${nameOf(tab)}`).classList.toggle("chosen", isChosen);
  }
  sessionStorage.setItem(KEY, name);
  for (const listener of listeners) listener(name);
}

export function setUpTabs(): void {
  const all = tabs();
  all.forEach((tab, i) => {
    tab.onclick = () => showTab(nameOf(tab));
    tab.onkeydown = ({ key }) => {
      const next = all.at((i + (STEPS[key] ?? 0)) % all.length)!;
      showTab(nameOf(next));
      next.focus();
    };
  });
  showTab(all.map(nameOf).find((name) => name === sessionStorage.getItem(KEY)) ?? "start");
}
