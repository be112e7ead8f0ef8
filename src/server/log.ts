// The service's log: a JSON object a line for machines, or a plain line for people.
export const LOG_LEVELS = ["debug", "info", "warn", "error"] as const;
export const LOG_FORMATS = ["text", "json"] as const;
export type LogLevel = typeof LOG_LEVELS[number];
export type LogFormat = typeof LOG_FORMATS[number];

/** Never a URL or a header: they carry tokens. */
export interface LogFields {
  /** `warn` unless given. */
  readonly level?: LogLevel;
  /** Stable and kebab-case, for searches and alerts. */
  readonly event?: string;
  readonly [name: string]: string | number | boolean | undefined;
}

export type Log = (message: string, fields?: LogFields) => void;

export interface LogOptions {
  readonly level: LogLevel;
  readonly format: LogFormat;
  readonly write: (line: string) => void;
  /** Milliseconds since 1970. */
  readonly clock?: () => number;
}

/** A fault that comes with every frame, or a client that keeps being refused, must not fill the disk. */
const REPEAT_MS = 10_000;
const MAX_RECENT_MESSAGES = 256;
const PREFIXES = { debug: "debug: ", info: "", warn: "warning: ", error: "error: " };

export function createLog({ level: minLevel, format, write, clock = Date.now }: LogOptions): Log {
  const recent = new Map<string, { at: number; repeats: number }>();
  return (message, { level = "warn", event = "notice", ...fields } = {}) => {
    if (LOG_LEVELS.indexOf(level) < LOG_LEVELS.indexOf(minLevel)) return;
    const at = clock(), last = recent.get(message);
    // Only refusals, warnings and errors are rate-limited. A change of state is logged even if its message repeats.
    if (event === "refused" || level === "warn" || level === "error") {
      if (last && at - last.at < REPEAT_MS) return void last.repeats++;
      if (!last && recent.size >= MAX_RECENT_MESSAGES) recent.delete(recent.keys().next().value!);
      recent.set(message, { at, repeats: 0 });
    }
    const time = new Date(at), repeats = last?.repeats || undefined;
    const line = format === "json"
      ? JSON.stringify({ time, level, event, message, ...fields, repeats })
      : `${time.toTimeString().slice(0, 8)} ${PREFIXES[level]}${message}` +
        (repeats ? ` (and ${repeats} times before)` : "") + (fields.stack ? `\n${fields.stack}` : "");
    try {
      write(line);
    } catch {
      // The log's own disk is full or its pipe is closed. That must not stop the service.
    }
  };
}
