// Times that are written as text.
import { type DecimalMark, parseNumber } from "../../text/number.ts";
import type { Stamp } from "../frame.ts";

/** Nanoseconds since 1970 stay below this. */
const MAX_STAMP = 1e19;
const MAX_TEXT_LENGTH = 64;
const DAY = 86_400;

const ISO = /^(\d{4})[-/](\d\d)[-/](\d\d)[T _](\d\d:\d\d:\d\d)(?:[.,](\d+))? ?(Z|UTC|[+-]\d\d(?::?\d\d)?)?$/i;
/** pandas' `0 days 00:00:40.129`, .NET's `1.02:03:04.5`, and a time of day after a date in any order. */
const CLOCK =
  /^(?:(\d+)(?: days?,? |\.)|\d+[-/.]\w+[-/.]\d+,? )?(\d+):(\d\d):(\d\d)(?:[.,](\d+)|:(\d{3}))?(?: ?([ap])m)?$/i;
/** What Excel leaves of a time. */
const MINUTES = /^(\d+):(\d\d)[.,](\d+)$/;
const DOT_NET_DATE = /^\/Date\((\d+)(?:[+-]\d{4})?\)\/$/;

const fraction = (digits = "0"): number => Number(`0.${digits}`);

function secondsOf(text: string): number | undefined {
  let match = ISO.exec(text);
  if (match) {
    const [, year, month, day, time, digits, zone = "Z"] = match;
    // Without a zone, Date.parse would use this machine's.
    const offset = /\d/.test(zone) ? `${zone.slice(0, 3)}:${zone.length > 3 ? zone.slice(-2) : "00"}` : "Z";
    return Date.parse(`${year}-${month}-${day}T${time}${offset}`) / 1e3 + fraction(digits);
  }
  if ((match = CLOCK.exec(text))) {
    const [, days = 0, hour, minutes, seconds, digits, milliseconds, half] = match;
    const hours = half ? Number(hour) % 12 + (half.toLowerCase() === "p" ? 12 : 0) : Number(hour);
    return DAY * Number(days) + 3600 * hours + 60 * Number(minutes) + Number(seconds) +
      fraction(digits ?? milliseconds);
  }
  if ((match = MINUTES.exec(text))) return 60 * Number(match[1]) + Number(match[2]) + fraction(match[3]);
  match = DOT_NET_DATE.exec(text);
  return match ? Number(match[1]) / 1e3 : undefined;
}

/** Undefined for what is no time. `perSecond` is the unit of a plain number, where that is known. */
export function stampOf(value: unknown, perSecond: number | undefined, decimal?: DecimalMark): Stamp | undefined {
  if (typeof value === "number") return Math.abs(value) < MAX_STAMP ? { value, perSecond } : undefined;
  if (typeof value !== "string" || value.length > MAX_TEXT_LENGTH) return undefined;
  const seconds = secondsOf(value.trim().replace(/\s+/g, " "));
  if (seconds === undefined) return stampOf(parseNumber(value, decimal), perSecond);
  return seconds < MAX_STAMP ? { value: seconds, perSecond: 1, isClock: true } : undefined;
}
