// The header that the pages share, whose markup is in html/header.html.
import { byId, setText } from "./dom.ts";
import { pageOfStage, stageName } from "./service.ts";

/** Marks the link to this page, and keeps every link on this page's stage. */
export function setUpHeader(): void {
  setText(byId("stage-name"), stageName);
  for (const link of document.querySelectorAll<HTMLAnchorElement>("header a")) {
    const { pathname, hash } = link;
    if (link.closest("nav") && pathname + hash === location.pathname) link.ariaCurrent = "page";
    link.href = pageOfStage(pathname) + hash;
  }
}
