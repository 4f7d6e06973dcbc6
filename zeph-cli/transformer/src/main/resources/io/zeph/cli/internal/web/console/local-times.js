// The server's sentences give times in UTC, and the console shows all times in the browser's zone.

import { sentence, time } from "../common/format.js";

const INSTANT = /('?)(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z)/g;

export const TIME_ZONE = new Intl.DateTimeFormat().resolvedOptions().timeZone;

/** A time in quotes is meant to be pasted into SQL, so it stays a literal. @param {string} text */
export const withLocalTimes = (text) =>
  text.replace(INSTANT, (whole, quote, instant) =>
    Number.isNaN(Date.parse(instant)) ? whole : quote ? quote + literal(instant) : time(instant),
  );

/** A message or an error of the server, as a sentence. @param {unknown} message */
export const serverSentence = (message) => withLocalTimes(sentence(message));

/** @param {string} instant */
function literal(instant) {
  const minutes = -new Date(instant).getTimezoneOffset();
  const local = new Date(Date.parse(instant) + minutes * 60_000).toISOString();
  const offset = new Date(Math.abs(minutes) * 60_000).toISOString().slice(11, 16);
  return local.replace(/(\.000)?Z$/, minutes === 0 ? "Z" : `${minutes < 0 ? "-" : "+"}${offset}`);
}
