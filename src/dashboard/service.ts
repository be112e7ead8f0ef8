// Requests to the service that served the page.
import { PosewireError } from "../errors.ts";
import {
  DEFAULT_STAGE,
  type Health,
  type Problem,
  type RigSummary,
  type StageInfo,
  type StageSettingsPatch,
} from "../stage/protocol.ts";
import { byId } from "./dom.ts";

const TOKEN_KEY = "posewire-token";

export const NO_ANSWER = "The service did not answer: check that it is running, then try again.";

export const stageName = new URLSearchParams(location.search).get("stage") || DEFAULT_STAGE;
export const stagePath = `/v1/stages/${encodeURIComponent(stageName)}`;
export const rigPath = (name: string): string => `/v1/rigs/${encodeURIComponent(name)}`;

/** The address of another page for this page's stage. */
export function pageOfStage(path: string, query: Record<string, string> = {}): string {
  const all = new URLSearchParams({ ...stageName === DEFAULT_STAGE ? {} : { stage: stageName }, ...query });
  return all.size > 0 ? `${path}?${all}` : path;
}

/**
 * OBS cannot be asked, so its address may end in `#token=…`. A fragment never reaches a server or its logs. A plus in it
 * is part of the token, not a space.
 */
let token = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("token") ||
  sessionStorage.getItem(TOKEN_KEY);
let asking: Promise<void> | undefined;

function askForToken(dialog: HTMLDialogElement, viewOnly: boolean): Promise<void> {
  return asking ??= new Promise((resolve) => {
    const field = byId<HTMLInputElement>("token");
    const refused = byId("token-refused");
    refused.hidden = token === null;
    refused.textContent = viewOnly
      ? "That is the view token, which is for the overlay: the controls need the full token."
      : "That token was refused: check it and try again.";
    dialog.onclose = (): void => {
      token = field.validity.valid ? field.value.trim() : token;
      if (token) sessionStorage.setItem(TOKEN_KEY, token);
      field.value = "";
      asking = undefined;
      resolve();
    };
    dialog.showModal();
  });
}

async function refusal(response: Response): Promise<PosewireError> {
  const problem: Partial<Problem> | null = await response.json().catch(() => null);
  const detail = problem?.detail ?? `The service answered ${response.status}: see its log, then try again.`;
  return new PosewireError(problem?.code ?? "unreachable", detail);
}

function fetchWith(bearer: string | null | undefined, path: string, init: RequestInit = {}): Promise<Response> {
  const headers = new Headers(init.headers);
  if (bearer) headers.set("Authorization", `Bearer ${bearer}`);
  return fetch(path, { ...init, headers }).catch((error) => {
    if (init.signal?.aborted) throw error;
    throw new PosewireError("unreachable", NO_ANSWER);
  });
}

/** What the service allows a token, or none: everything, watching or nothing. Only an operator may list the stages. */
export async function roleOf(bearer: string | undefined): Promise<"operator" | "viewer" | "stranger"> {
  const response = await fetchWith(bearer, "/v1/stages");
  if (response.ok) return "operator";
  const error = await refusal(response);
  if (error.code === "view-only") return "viewer";
  if (response.status === 401) return "stranger";
  throw error;
}

/** Resolves with a successful response. Rejects with the service's own words, or with the code `unreachable`. */
export async function request(path: string, init: RequestInit = {}): Promise<Response> {
  for (;;) {
    const sent = token, response = await fetchWith(sent, path, init);
    if (response.ok) return response;
    const error = await refusal(response), dialog = byId<HTMLDialogElement>("token-dialog");
    const viewOnly = error.code === "view-only";
    // The view token opens the feed, but it would leave every control dead.
    if (!dialog || (response.status !== 401 && !viewOnly)) throw error;
    if (sent === token) await askForToken(dialog, viewOnly);
  }
}

export const getJson = async <Answer>(path: string): Promise<Answer> => await (await request(path)).json();

export async function send<Answer = undefined>(method: string, path: string, value?: unknown): Promise<Answer> {
  const headers = { "Content-Type": "application/json" };
  const response = await request(path, { method, headers, body: JSON.stringify(value) });
  return (response.status === 204 ? undefined : await response.json()) as Answer;
}

export const listRigs = async (): Promise<RigSummary[]> => (await getJson<{ rigs: RigSummary[] }>("/v1/rigs")).rigs;

export const patchStage = (patch: StageSettingsPatch): Promise<StageInfo> => send("PATCH", stagePath, patch);

/** Milliseconds by which the service's clock is ahead of ours, judged from the quickest of a few round trips. */
export async function measureClockOffset(): Promise<number> {
  let best = { trip: Infinity, offset: 0 };
  for (let i = 0; i < 4; i++) {
    const sent = Date.now(), { now } = await getJson<Health>("/healthz"), trip = Date.now() - sent;
    if (trip < best.trip) best = { trip, offset: now - sent - trip / 2 };
  }
  // An offset that the round trip alone could explain is taken for the same clock.
  return Math.abs(best.offset) <= best.trip / 2 + 1 ? 0 : best.offset;
}
