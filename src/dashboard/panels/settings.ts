// The stage's settings. The controls show what the service last said, so every open dashboard agrees.
import type { StageSettings, StageSettingsPatch } from "../../stage/protocol.ts";
import { ChangeDetector } from "../change-detector.ts";
import { byId, type Choice, element, setChoices, setText } from "../dom.ts";
import type { FeedClient } from "../feed.ts";
import { followChoices, personLabel } from "../people-labels.ts";
import { listRigs, patchStage } from "../service.ts";
import { showModels } from "./models.ts";
import { attempt } from "../toast.ts";

export function setUpSettings(feed: FeedClient): void {
  const mirror = byId<HTMLInputElement>("mirror"), raw = byId<HTMLInputElement>("raw");
  const contacts = byId<HTMLInputElement>("contacts");
  const smoothing = byId<HTMLInputElement>("smoothing"), rig = byId<HTMLSelectElement>("rig");
  const [solver, body, root, follow] = ["solver", "body", "root", "follow"].map((id) => byId<HTMLSelectElement>(id));
  let settings: StageSettings | undefined, rigs: string[] = [], people: readonly string[] = [];
  const personRows = new ChangeDetector();

  async function change(patch: StageSettingsPatch): Promise<void> {
    if (!await attempt(() => patchStage(patch))) render();
  }

  async function refreshRigs(): Promise<void> {
    const answer = await listRigs().catch(() => undefined);
    rigs = answer?.map(({ name }) => name) ?? rigs;
    if (answer) showModels(answer, refreshRigs);
    renderChoices();
  }

  function personRow(id: string, rigChoices: Choice[]): HTMLElement {
    const select = element("select", { onchange: () => change({ rigByPerson: { [id]: select.value || null } }) });
    setChoices(select, [["", "Same as the stage"], ...rigChoices], "");
    select.dataset.person = id;
    const label = personLabel(id) + (people.includes(id) ? "" : " (gone)");
    return element("label", { className: "row", title: id }, label, select);
  }

  function renderChoices(): void {
    if (!settings) return;
    const rigChoices = [...new Set([...rigs, settings.rig])].map((name): Choice => [name, name]);
    setChoices(rig, rigChoices, settings.rig);
    setChoices(follow, followChoices([...people, settings.follow]), settings.follow);

    const own = new Map(Object.entries(settings.rigByPerson)), ids = [...new Set([...people, ...own.keys()])];
    if (personRows.hasChanged(ids, people, rigChoices)) {
      byId("people").replaceChildren(...ids.map((id) => personRow(id, rigChoices)));
    }
    for (const select of byId("people").querySelectorAll("select")) {
      select.value = own.get(select.dataset.person!) ?? "";
    }
  }

  const showSmoothing = (): void => setText(byId("smoothing-value"), smoothing.valueAsNumber.toFixed(1));

  function render(): void {
    if (!settings) return;
    mirror.checked = settings.mirror;
    raw.checked = smoothing.disabled = contacts.disabled = settings.raw;
    contacts.checked = settings.contacts;
    smoothing.valueAsNumber = settings.smoothing;
    solver.value = settings.solver;
    body.value = settings.body;
    root.value = settings.root;
    showSmoothing();
    renderChoices();
  }

  mirror.onchange = () => change({ mirror: mirror.checked });
  contacts.onchange = () => change({ contacts: contacts.checked });
  raw.onchange = () => change({ raw: raw.checked });
  smoothing.oninput = showSmoothing;
  smoothing.onchange = () => change({ smoothing: smoothing.valueAsNumber });
  for (const select of [rig, solver, body, root, follow]) select.onchange = () => change({ [select.id]: select.value });
  // Another client may have uploaded a rig since the last cast.
  rig.onfocus = refreshRigs;
  addEventListener("focus", refreshRigs);

  feed.on("cast", (cast) => {
    settings = cast.settings;
    render();
    refreshRigs();
  });
  feed.on("status", (status) => {
    if (String(people) === String(status.inView)) return;
    people = status.inView;
    renderChoices();
  });
}
