import uPlot from "../uplot/uPlot.esm.js";
import { h } from "../common/dom.js";
import { number, time } from "../common/format.js";
import { axis, chartCard, colour, valueAxis } from "./chart.js";
import { FILTERED, isFiltered } from "./having.js";
import { isWithheld, reasonOf, startOf } from "./rows.js";
import { SUPPRESSED, isSuppressed } from "./suppression.js";

/** @typedef {import("./types.js").Row} Row */

const WINDOWS_SHOWN = 120;
const DAY_SECONDS = 86_400;

/**
 * One field over time, with the interval of its noise. Withheld windows are shaded.
 * @param {string} title @param {string} field @param {{againstFloor?: boolean}} [style]
 */
export function timeChart(title, field, { againstFloor = false } = {}) {
  /** @type {Row[]} */
  let rows = [];
  let floor = 0;

  /** @param {Row} row */
  const valueOf = (row) =>
    ["number", "boolean"].includes(typeof row[field]) ? Number(row[field]) : null;
  /** @param {Row} row @param {number} end */
  const boundOf = (row, end) => row.ci95?.[field]?.[end] ?? null;
  /** Half a window, in seconds. @param {Row} row */
  const reach = (row) => (row.window_end ? (Date.parse(row.window_end) - startOf(row)) / 2000 : 1);

  /** @param {number | undefined} index */
  function describe(index) {
    const row = rows[index ?? rows.length - 1];
    if (!row) return null;
    const value = valueOf(row);
    const interval =
      boundOf(row, 0) !== null && ` (${number(boundOf(row, 0))} to ${number(boundOf(row, 1))})`;
    const missing = isSuppressed(row, field) ? SUPPRESSED : isFiltered(row) ? FILTERED : "No value";
    const text = isWithheld(row) ? reasonOf(row) : value === null ? missing : number(value);
    return [h("strong", {}, text), interval, ` · ${time(startOf(row))}`];
  }

  /** @param {uPlot} plot */
  function shadeWithheld(plot) {
    plot.ctx.fillStyle = colour("warn-soft")();
    for (const row of rows.filter(isWithheld)) {
      const [left, right] = [-1, 1].map((side) =>
        Math.round(plot.valToPos(startOf(row) / 1000 + side * reach(row), "x", true)),
      );
      plot.ctx.fillRect(left, plot.bbox.top, Math.max(1, right - left), plot.bbox.height);
    }
  }

  /** @param {uPlot} plot */
  function drawFloor(plot) {
    if (floor === 0) return;
    const { ctx, bbox } = plot;
    const y = plot.valToPos(floor, "y", true);
    ctx.save();
    ctx.strokeStyle = colour("bad")();
    ctx.lineWidth = 1.5 * devicePixelRatio;
    ctx.setLineDash([5 * devicePixelRatio, 4 * devicePixelRatio]);
    ctx.stroke(new Path2D(`M${bbox.left} ${y}h${bbox.width}`));
    ctx.restore();
  }

  const bound = { stroke: "transparent", points: { show: false } };
  const card = chartCard(
    title,
    {
      scales: {
        x: {
          range: () => [
            startOf(rows[0]) / 1000 - reach(rows[0]),
            startOf(rows[rows.length - 1]) / 1000 + reach(rows[0]),
          ],
        },
        y: {
          range: (_, min, max) =>
            againstFloor
              ? [0, 1.15 * Math.max(max ?? 0, floor, 1)]
              : min === null
                ? [0, 1]
                : uPlot.rangeNum(min, max, 0.15, true),
        },
      },
      axes: [axis({ space: 85, values: timeLabels }), valueAxis(againstFloor)],
      series: [
        {},
        {
          stroke: colour("accent"),
          width: 2,
          points: { size: 5, space: 2, fill: colour("accent") },
        },
        bound,
        bound,
      ],
      bands: [{ series: [3, 2], fill: colour("accent", "2e") }],
      hooks: { drawClear: [shadeWithheld], draw: [drawFloor] },
    },
    describe,
  );

  /** @param {import("./rows.js").Group} group */
  function update(group) {
    rows = group.rows.slice(-WINDOWS_SHOWN);
    floor = againstFloor && group.population?.owners ? group.population.floor : 0;
    // Symbols and lists are left to the table.
    card.element.hidden = rows.some((row) => row[field] != null && valueOf(row) === null);
    if (card.element.hidden) return;
    const [lows, highs] = [0, 1].map((end) => rows.map((row) => boundOf(row, end)));
    card.draw([rows.map((row) => startOf(row) / 1000), rows.map(valueOf), lows, highs], {
      interval: lows.some((low) => low !== null) && "95% interval of the noise",
      floor: floor > 0 && `Current floor of ${number(floor)}`,
      withheld: rows.some(isWithheld) && "Withheld",
    });
  }

  return { element: card.element, update, close: card.close };
}

/**
 * @param {uPlot} plot
 * @param {number[]} ticks
 * @param {number} _axis
 * @param {number} _space
 * @param {number} step
 */
function timeLabels(plot, ticks, _axis, _space, step) {
  const { min = 0, max = 0 } = plot.scales.x;
  /** @type {Intl.DateTimeFormatOptions} */
  const parts = {
    ...((max - min > DAY_SECONDS || step >= DAY_SECONDS) && { day: "numeric", month: "short" }),
    ...(step < DAY_SECONDS && { hour: "2-digit", minute: "2-digit" }),
    ...(step < 60 && { second: "2-digit" }),
  };
  return ticks.map((tick) =>
    step < 1 && tick % 1 ? "" : new Date(tick * 1000).toLocaleString("en-GB", parts),
  );
}
