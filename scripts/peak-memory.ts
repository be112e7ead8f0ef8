// Preloaded into a process, prints its peak resident size in kilobytes as it exits.
import process from "node:process";

addEventListener("unload", () => {
  // Linux starts a child's maxRSS at its parent's size, but not its VmHWM.
  const status = Deno.build.os === "linux" ? Deno.readTextFileSync("/proc/self/status") : "";
  console.log(/VmHWM:\s*(\d+)/.exec(status)?.[1] ?? String(process.resourceUsage().maxRSS));
});
