// The daemon serves this folder from the WebJar. The types come from the same release on npm.
import uPlot from "uplot";
export default uPlot;
