// Sends an owner's changes, and says truthfully how they went.

import { ApiError, get, hasCode, send } from "../common/api.js";
import { toast } from "../common/widgets.js";

const OUTAGES = ["unavailable", "standby", "ledger_unavailable", "key_store_unavailable"];

/** What {@link save} gives for a change that the controller holds, and cannot pass on yet. */
export const DELAYED = Symbol("delayed");

/**
 * Every change of this page can be repeated without harm, which is the way out of a lost reply.
 * @param {string} method @param {string} url @param {object} [body] @returns {Promise<any>}
 */
export const save = (method, url, body) =>
  send(method, url, body).catch((error) => {
    if (error instanceof ApiError && error.stored) return DELAYED;
    if (!["unreachable", "internal_error", ...OUTAGES].some((code) => hasCode(error, code))) {
      throw error;
    }
    throw new Error(
      "Zeph cannot be reached, so this may or may not have worked. Try again: doing it twice does no harm.",
    );
  });

/** Says that a change is made. @param {unknown[]} answers of {@link save} @param {() => string} text */
export const report = (answers, text) =>
  toast(
    answers.includes(DELAYED)
      ? "Saved. The service cannot be reached right now, and will be told as soon as it is back."
      : text(),
  );

/** Whether the controller can pass changes on to the service. */
export const isConnected = () =>
  get("health/ready").then(
    () => true,
    (error) => {
      if (!OUTAGES.some((code) => hasCode(error, code))) throw error;
      return false;
    },
  );
