// Which query feeds which.

/** @typedef {import("./types.js").ListedQuery} ListedQuery */

/**
 * A listed query, with what the rest of the list says about it.
 * @typedef {object} Relations
 * @property {boolean} replaced whether a later launch has its name
 * @property {Linked | undefined} fedBy
 * @property {Linked[]} feeds
 */
/** @typedef {ListedQuery & Relations} Linked */

/** @param {string} one @param {string} other */
const sameName = (one, other) => one.toLowerCase() === other.toLowerCase();

/**
 * @param {ListedQuery[]} listed the queries of one name together, the latest first
 * @returns {Linked[]}
 */
export function linked(listed) {
  /** @type {Linked[]} */
  const all = listed.map((query, i) => ({
    ...query,
    replaced: i > 0 && sameName(listed[i - 1].name, query.name),
    fedBy: undefined,
    feeds: [],
  }));
  for (const query of all.filter(({ source }) => source)) {
    // A later launch of the source's name does not feed it.
    query.fedBy = all.find(
      ({ name, launch }) => sameName(name, query.source) && Number(launch) < Number(query.launch),
    );
    query.fedBy?.feeds.push(query);
  }
  return all;
}

/** The queries that its rows pass through, the nearest first. @param {Linked} query @returns {Linked[]} */
export const sourcesOf = ({ fedBy }) => (fedBy ? [fedBy, ...sourcesOf(fedBy)] : []);

/** Whether its rows have noise, which may be a source's. @param {Linked} query */
export const isNoisy = (query) =>
  [query, ...sourcesOf(query)].some(({ epsilon }) => Number(epsilon) > 0);

/** Running before ended, and then noisy before exact. @param {Linked} query */
const rank = (query) => (query.state === "running" ? 0 : 2) + (isNoisy(query) ? 0 : 1);

/** @param {Linked[]} queries @returns {Linked[]} */
const withFed = (queries) =>
  [...queries].sort((a, b) => rank(a) - rank(b)).flatMap((each) => [each, ...withFed(each.feeds)]);

/** Each query is followed by those that it feeds. @param {Linked[]} queries */
export const inFeedOrder = (queries) => withFed(queries.filter(({ fedBy }) => !fedBy));
