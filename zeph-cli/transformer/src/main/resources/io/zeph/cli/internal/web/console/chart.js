// A card with a plot that follows its width and the colour scheme.

import uPlot from "../uplot/uPlot.esm.js";
import { fill, h, named } from "../common/dom.js";

/** @typedef {import("../common/dom.js").Content} Content */

const HEIGHT = 190;

/**
 * A colour of the style sheet, as a function, since the scheme can change.
 * @param {string} name
 * @param {string} [alpha] two hex digits
 */
export const colour =
  (name, alpha = "") =>
  () =>
    getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim() + alpha;

/** @param {uPlot.Axis} own @returns {uPlot.Axis} */
export const axis = (own) => ({
  stroke: colour("muted"),
  font: `11px ${getComputedStyle(document.body).fontFamily}`,
  grid: { show: false },
  ticks: { show: false },
  size: 26,
  ...own,
});

export const valueAxis = (wholeNumbers = false) =>
  axis({
    grid: { stroke: colour("line"), width: 1 },
    space: 28,
    size: (_, values) => 14 + 7 * Math.max(3, ...(values ?? []).map((text) => text.length)),
    values: (_, ticks) =>
      ticks.map((tick) =>
        wholeNumbers && !Number.isInteger(tick)
          ? ""
          : tick.toLocaleString("en", {
              notation: Math.abs(tick) >= 1e6 ? "compact" : "standard",
              maximumSignificantDigits: 6,
            }),
      ),
  });

/**
 * @param {string} title
 * @param {Omit<uPlot.Options, "width" | "height">} options
 * @param {(index: number | undefined) => Content} describe the point under the pointer, if any
 */
export function chartCard(title, options, describe) {
  const readout = h("span", { class: "readout" });
  const legend = h("div", { class: "legend" });
  const label = `Chart of ${title}. The table of results has its values.`;
  const area = h("div", { role: "img", "aria-label": label });
  const caption = h("figcaption", { class: "spread" }, h("h2", {}, named(title)), readout);
  /** @type {uPlot | undefined} */
  let plot;

  const showReadout = () => fill(readout, describe(plot?.cursor.idx ?? undefined));
  const size = () => ({ width: area.clientWidth, height: HEIGHT });
  const resizing = new ResizeObserver(() => area.clientWidth > 0 && plot?.setSize(size()));
  const scheme = matchMedia("(prefers-color-scheme: dark)");
  scheme.onchange = () => plot?.redraw();
  resizing.observe(area);

  return {
    element: h("figure", { class: "card chart" }, caption, area, legend),

    /**
     * @param {uPlot.AlignedData} data
     * @param {Record<string, string | false>} keys labels by style
     */
    draw(data, keys) {
      plot ??= new uPlot(
        {
          ...options,
          ...size(),
          padding: [8, 20, 0, 0],
          legend: { show: false },
          cursor: { y: false, drag: { x: false }, points: { show: false } },
          hooks: { ...options.hooks, setCursor: [showReadout] },
        },
        data,
        area,
      );
      plot.setData(data);
      showReadout();
      fill(
        legend,
        Object.entries(keys).map(
          ([style, text]) => text && h("span", { class: `key ${style}` }, text),
        ),
      );
    },

    close() {
      scheme.onchange = null;
      resizing.disconnect();
      plot?.destroy();
    },
  };
}
