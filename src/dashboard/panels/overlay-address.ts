// The address to give to OBS. It may carry the view token, and never the full one.
import { byId, messageOf, setText } from "../dom.ts";
import { roleOf } from "../service.ts";

/** The other pages link here with it. */
const FRAGMENT = "#overlay";

const REFUSALS = {
  operator: "That is the full token, which can change everything: enter the view token.",
  stranger: "That is not this service's view token: check it and try again.",
};

export function setUpOverlayAddress(): void {
  const dialog = byId<HTMLDialogElement>("overlay-dialog"), form = byId("view-token-form");
  const field = byId<HTMLInputElement>("view-token"), address = byId<HTMLInputElement>("overlay-address");
  const copy = byId("overlay-copy"), result = byId("overlay-result"), refusal = byId("overlay-refused");

  function offer(viewToken?: string): void {
    const url = new URL("/overlay", location.origin), asked = new URLSearchParams(location.search);
    url.search = String(new URLSearchParams([...asked].filter(([key]) => key === "stage" || key === "view")));
    if (viewToken) url.hash = `token=${encodeURIComponent(viewToken)}`;
    address.value = byId<HTMLAnchorElement>("overlay-open").href = url.href;
    setText(copy, "Copy");
    form.hidden = refusal.hidden = true;
    result.hidden = false;
    copy.focus();
  }

  function refuse(error: unknown): void {
    setText(refusal, messageOf(error));
    refusal.hidden = false;
  }

  async function open(): Promise<void> {
    form.hidden = result.hidden = refusal.hidden = true;
    field.value = "";
    dialog.showModal();
    if (await roleOf(undefined) === "operator") return offer();
    form.hidden = false;
    field.focus();
  }

  byId("overlay-link").onclick = (event) => {
    event.preventDefault();
    open().catch(refuse);
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    const given = field.value.trim();
    roleOf(given).then((role) => role === "viewer" ? offer(given) : refuse(REFUSALS[role]), refuse);
  };
  copy.onclick = () => {
    address.select();
    // `navigator.clipboard` is absent over plain HTTP from another machine.
    if (document.execCommand("copy")) setText(copy, "Copied");
  };
  if (location.hash !== FRAGMENT) return;
  history.replaceState(null, "", location.pathname + location.search);
  open().catch(refuse);
}
