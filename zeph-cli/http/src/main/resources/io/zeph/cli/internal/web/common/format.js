// Numbers, times and durations, for people.

/** @type {Record<string, {word: string, millis: number, months?: number}>} */
const UNITS = {
  ms: { word: "millisecond", millis: 1 },
  s: { word: "second", millis: 1000 },
  m: { word: "minute", millis: 60_000 },
  h: { word: "hour", millis: 3_600_000 },
  d: { word: "day", millis: 86_400_000 },
  w: { word: "week", millis: 604_800_000 },
  // All that months have in common is that they are made of days.
  mo: { word: "month", millis: 86_400_000, months: 1 },
  q: { word: "quarter", millis: 86_400_000, months: 3 },
  y: { word: "year", millis: 86_400_000, months: 12 },
};

/** @type {Record<string, string>} */
const ADJECTIVES = {
  "30m": "half-hourly",
  "1h": "hourly",
  "1d": "daily",
  "7d": "weekly",
  "1w": "weekly",
  "1mo": "monthly",
  "1q": "quarterly",
  "1y": "yearly",
};

const DATE_AND_TIME = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

/** Reads a duration as the APIs spell it, such as `30m`. @param {string} text */
export function duration(text) {
  const amount = parseInt(text);
  const unit = UNITS[text.replace(/^\d+/, "")];
  const months = amount * (unit.months ?? 0);
  return { amount, unit: unit.word, millis: (months ? 1 : amount) * unit.millis, months };
}

/** Whether each period of one length is made of whole ones of another, as the controller decides it.
 * @param {string} coarse @param {string} fine */
export function isMultiple(coarse, fine) {
  const [one, other] = [duration(coarse), duration(fine)];
  if (other.months) return one.months > 0 && one.months % other.months === 0;
  return one.millis % other.millis === 0;
}

/** "30 minutes" @param {string} text */
export const durationInWords = (text) => count(duration(text).amount, duration(text).unit);

/** "hourly", or "5-second" @param {string} text */
export const durationAsAdjective = (text) =>
  ADJECTIVES[text] ?? `${duration(text).amount}-${duration(text).unit}`;

/** @param {number} value */
export const number = (value) =>
  value.toLocaleString(
    "en",
    Math.abs(value) < 1 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 2 },
  );

/** @param {number} amount @param {string} one @param {string} [many] */
export const count = (amount, one, many = `${one}s`) =>
  `${number(amount)} ${amount === 1 ? one : many}`;

/** @param {string[]} items */
export const list = (items) => new Intl.ListFormat("en-GB").format(items);

/**
 * In the browser's time zone, without the date if that is today.
 * @param {string | number} instant
 */
export function time(instant) {
  const date = new Date(instant);
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString("en-GB", {
    dateStyle: today ? undefined : "medium",
    timeStyle: date.getSeconds() === 0 && !today ? "short" : "medium",
  });
}

/** @param {string} instant */
export const dateAndTime = (instant) => DATE_AND_TIME.format(new Date(instant));

/** "3 minutes ago" @param {string} instant */
export function ago(instant) {
  const millis = Math.max(0, Date.now() - Date.parse(instant));
  const unit = [UNITS.d, UNITS.h, UNITS.m].find((each) => millis >= 2 * each.millis) ?? UNITS.s;
  return `${count(Math.floor(millis / unit.millis), unit.word)} ago`;
}

/** @param {string} text */
export const capitalize = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** The APIs' messages begin in lower case, and have no full stop. @param {unknown} error */
export function sentence(error) {
  const text = capitalize(error instanceof Error ? error.message : String(error));
  return /[.?!]$/.test(text) ? text : `${text}.`;
}
