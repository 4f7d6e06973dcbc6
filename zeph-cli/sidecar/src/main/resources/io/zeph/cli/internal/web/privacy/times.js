// Times for owners. All are on the browser's clock, and an end is never part of its stretch.

import { duration } from "../common/format.js";

const DAY = 86_400_000;

/** @param {Date} date */
const isMidnight = (date) => date.getTime() === new Date(date).setHours(0, 0, 0, 0);

/** @param {Date} date @param {string} [timeZone] */
const day = (date, timeZone) => date.toLocaleDateString("en-GB", { dateStyle: "medium", timeZone });

/** @param {Date} date */
const clock = (date) =>
  date.toLocaleTimeString("en-GB", { timeStyle: date.getSeconds() === 0 ? "short" : "medium" });

/** The last instant before an end. @param {Date} end */
const before = (end) => new Date(end.getTime() - 1);

/** "20 Dec 2026, 16:00" @param {string} instant */
export const moment = (instant) => `${day(new Date(instant))}, ${clock(new Date(instant))}`;

/** As {@link moment}, but "the end of 20 Dec 2026" for the midnight after it. @param {string} instant */
export function ending(instant) {
  const date = new Date(instant);
  return isMidnight(date) ? `the end of ${day(before(date))}` : moment(instant);
}

/**
 * Whole days by their dates, and any other time by the clock.
 * @param {string} from @param {string} [until]
 * @param {boolean} [daily] for daily totals, whose days begin at midnight in UTC
 */
export function stretch(from, until, daily = false) {
  const [start, end] = [new Date(from), new Date(until ?? from)];
  if (daily || (isMidnight(start) && isMidnight(end))) {
    const [first, last] = [start, before(end)].map((each) => day(each, daily ? "UTC" : undefined));
    return until === undefined
      ? `${first} onwards`
      : first === last
        ? first
        : `${first} to ${last}`;
  }
  if (until === undefined) return `${moment(from)} onwards`;
  return `${moment(from)} to ${day(start) === day(end) ? clock(end) : moment(until)}`;
}

/** Whether totals of this length are cut at midnight in UTC. @param {string} resolution */
export const isDaily = (resolution) => duration(resolution).millis % DAY === 0;

/** Daily totals are named by their dates, which are not quite the owner's days. @param {string} from */
export const explainDays = (from) =>
  isMidnight(new Date(from))
    ? ""
    : `These days do not start at your midnight. They are counted in steps of 24 hours from ${moment(from)}.`;

/**
 * The time to share for the days that an owner picked. Keys are cut only every `step`, so the days
 * are the owner's own where that allows, and are narrowed, never widened, to fit.
 * @param {string} first as in 2026-12-20 @param {string} last the same, or empty for no end
 * @param {number} step in milliseconds
 */
export function bordersOf(first, last, step) {
  /** @param {string} date @param {number} later in days */
  function midnight(date, later) {
    const [year, month, dayOfMonth] = date.split("-").map(Number);
    return step % DAY === 0
      ? Date.UTC(year, month - 1, dayOfMonth + later)
      : new Date(year, month - 1, dayOfMonth + later).getTime();
  }
  return {
    from: new Date(Math.ceil(midnight(first, 0) / step) * step).toISOString(),
    until: last ? new Date(Math.floor(midnight(last, 1) / step) * step).toISOString() : undefined,
  };
}

/** Such as "Pacific Time". */
export const zoneName = () =>
  new Intl.DateTimeFormat("en-GB", { timeZoneName: "longGeneric" })
    .formatToParts()
    .find((part) => part.type === "timeZoneName")?.value;
