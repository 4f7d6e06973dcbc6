import uPlot from "../uplot/uPlot.esm.js";
import { h, named } from "../common/dom.js";
import { number, time } from "../common/format.js";
import { axis, chartCard, colour, valueAxis } from "./chart.js";
import { startOf } from "./rows.js";
import { SUPPRESSED_BUCKET, isSuppressed } from "./suppression.js";

const LONGEST_LABEL = 16;

/**
 * A histogram, or another statistic for each bucket, in the latest window that was released.
 * @param {import("./types.js").Field} field
 */
export function bucketChart({ name, buckets }) {
  /** @type {import("./types.js").Row | undefined} */
  let row;
  const labels = buckets.map((text) =>
    text.length > LONGEST_LABEL
      ? `${text.slice(0, LONGEST_LABEL - 1)}…`
      : text.replace(/(?<=\d) to (?=\d)/, "–"),
  );

  /** @param {number} bucket @returns {number | null} */
  const valueAt = (bucket) => row?.[name][bucket] ?? null;
  /** @param {number} bucket @returns {number[] | undefined} */
  const intervalAt = (bucket) => row?.ci95?.[name]?.[bucket] ?? undefined;

  /** @param {number | undefined} bucket */
  function describe(bucket) {
    if (!row) return "No window has been released";
    if (bucket === undefined) return `Window from ${time(startOf(row))}`;
    const value = valueAt(bucket);
    const interval = intervalAt(bucket)?.map(number).join(" to ");
    const missing = isSuppressed(row, name) ? SUPPRESSED_BUCKET : "none";
    return [
      named(buckets[bucket]),
      ": ",
      h("strong", {}, value === null ? missing : number(value)),
      interval && ` (${interval})`,
    ];
  }

  /** @returns {[number, number]} */
  function valueRange() {
    const all = buckets.flatMap((_, i) => [valueAt(i) ?? 0, ...(intervalAt(i) ?? [])]);
    return [1.1 * Math.min(0, ...all), 1.1 * Math.max(0, ...all) || 1];
  }

  /** @param {uPlot} plot */
  function drawWhiskers(plot) {
    const cap = Math.min(4 * devicePixelRatio, plot.bbox.width / buckets.length / 4);
    const whiskers = buckets.map((_, i) => {
      const [low, high] = intervalAt(i)?.map((end) => plot.valToPos(end, "y", true)) ?? [];
      const x = plot.valToPos(i, "x", true);
      return low === undefined
        ? ""
        : `M${x} ${low}V${high}m${-cap} 0h${2 * cap}M${x - cap} ${low}h${2 * cap}`;
    });
    plot.ctx.strokeStyle = colour("text", "b0")();
    plot.ctx.lineWidth = devicePixelRatio;
    plot.ctx.stroke(new Path2D(whiskers.join("")));
  }

  const card = chartCard(
    name,
    {
      scales: { x: { time: false, range: [-0.6, buckets.length - 0.4] }, y: { range: valueRange } },
      axes: [
        axis({
          space: 12 + 7 * Math.max(...labels.map((text) => text.length)),
          incrs: [1, 2, 3, 4, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000],
          values: (_, ticks) => ticks.map((tick) => labels[tick] ?? ""),
        }),
        valueAxis(),
      ],
      series: [
        {},
        {
          fill: colour("accent", "c0"),
          width: 0,
          points: { show: false },
          paths: uPlot.paths.bars?.({ size: [0.86, 64] }),
        },
      ],
      hooks: { draw: [drawWhiskers] },
    },
    describe,
  );

  /** @param {import("./rows.js").Group} group */
  function update({ rows }) {
    row = rows.findLast((each) => Array.isArray(each[name]));
    const indexes = buckets.map((_, i) => i);
    card.draw([indexes, indexes.map(valueAt)], {
      whisker: indexes.some(intervalAt) && "95% interval of the noise",
    });
  }

  return { element: card.element, update, close: card.close };
}
