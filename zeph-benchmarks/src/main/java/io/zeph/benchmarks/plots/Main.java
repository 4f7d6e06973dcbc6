package io.zeph.benchmarks.plots;

import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.Font;
import java.awt.Graphics2D;
import java.awt.geom.Rectangle2D;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.NumberFormat;
import java.util.List;
import java.util.Locale;
import javax.imageio.ImageIO;
import org.jfree.chart.ChartFactory;
import org.jfree.chart.JFreeChart;
import org.jfree.chart.StandardChartTheme;
import org.jfree.chart.axis.LogAxis;
import org.jfree.chart.axis.NumberTickUnit;
import org.jfree.chart.plot.DefaultDrawingSupplier;
import org.jfree.chart.plot.XYPlot;
import org.jfree.chart.renderer.category.StandardBarPainter;
import org.jfree.chart.renderer.xy.XYLineAndShapeRenderer;
import org.jfree.data.category.DefaultCategoryDataset;
import org.jfree.data.xy.XYSeries;
import org.jfree.data.xy.XYSeriesCollection;

/** Draws the tables of docs/performance.md, so that the plots always show its figures. */
public final class Main {
  private static final int WIDTH = 560;
  private static final int HEIGHT = 340;

  private final List<String> page;

  private Main(List<String> page) {
    this.page = page;
  }

  public static void main(String[] arguments) throws IOException {
    System.setProperty("java.awt.headless", "true");
    Path docs = Path.of(System.getProperty("zeph.root", "."), "docs");
    Main plots = new Main(Files.readAllLines(docs.resolve("performance.md")));
    save(
        docs.resolve("images/latency.png"),
        plots.bars("From the end of grace to the row", "Median, ms", "Zeph, ms", "Plain, ms"),
        plots.bars("Closing a tick", "µs", "A reading and its record, µs"));
    save(
        docs.resolve("images/masks.png"),
        logarithmic(plots.lines("A round's masks", "µs", "Strawman, µs", "Dream, µs", "Zeph, µs")),
        logarithmic(plots.lines("Set-up", "ms", "First plan, ms", "Later plans, ms")));
    save(
        docs.resolve("images/growth.png"),
        plots.lines("Time for two windows", "s", "Time, s"),
        plots.lines("Memory", "MB", "Live heap, MB"));
  }

  private JFreeChart bars(String title, String unit, String... columns) {
    MarkdownTable table = MarkdownTable.withColumn(page, columns[0]);
    DefaultCategoryDataset data = new DefaultCategoryDataset();
    for (String column : columns) {
      for (int row = 0; row < table.rows().size(); row++) {
        data.addValue(table.number(row, column), column, table.label(row));
      }
    }
    ChartFactory.setChartTheme(theme());
    JFreeChart chart = ChartFactory.createBarChart(title, null, unit, data);
    chart.getCategoryPlot().getDomainAxis().setMaximumCategoryLabelLines(2);
    return chart;
  }

  private JFreeChart lines(String title, String unit, String... columns) {
    MarkdownTable table = MarkdownTable.withColumn(page, columns[0]);
    String across = table.titles().get(0);
    XYSeriesCollection data = new XYSeriesCollection();
    for (String column : columns) {
      XYSeries series = new XYSeries(column);
      for (int row = 0; row < table.rows().size(); row++) {
        series.add(table.number(row, across), table.number(row, column));
      }
      data.addSeries(series);
    }
    ChartFactory.setChartTheme(theme());
    JFreeChart chart = ChartFactory.createXYLineChart(title, across, unit, data);
    XYLineAndShapeRenderer lines = (XYLineAndShapeRenderer) chart.getXYPlot().getRenderer();
    lines.setDefaultShapesVisible(true);
    lines.setAutoPopulateSeriesStroke(false);
    lines.setDefaultStroke(new BasicStroke(2));
    return chart;
  }

  private static JFreeChart logarithmic(JFreeChart chart) {
    XYPlot plot = chart.getXYPlot();
    plot.setDomainAxis(logAxis(plot.getDomainAxis().getLabel()));
    plot.setRangeAxis(logAxis(plot.getRangeAxis().getLabel()));
    return chart;
  }

  private static LogAxis logAxis(String label) {
    LogAxis axis = new LogAxis(label);
    axis.setNumberFormatOverride(NumberFormat.getInstance(Locale.ROOT));
    axis.setTickUnit(new NumberTickUnit(1));
    return axis;
  }

  private static StandardChartTheme theme() {
    StandardChartTheme theme = new StandardChartTheme("Zeph");
    theme.setExtraLargeFont(new Font(Font.SANS_SERIF, Font.BOLD, 15));
    theme.setLargeFont(new Font(Font.SANS_SERIF, Font.PLAIN, 12));
    theme.setRegularFont(new Font(Font.SANS_SERIF, Font.PLAIN, 11));
    theme.setPlotBackgroundPaint(Color.WHITE);
    theme.setDomainGridlinePaint(Color.LIGHT_GRAY);
    theme.setRangeGridlinePaint(Color.LIGHT_GRAY);
    theme.setBarPainter(new StandardBarPainter());
    Color[] colours = {new Color(0x0072b2), new Color(0xe69f00), new Color(0x009e73)};
    theme.setDrawingSupplier(
        new DefaultDrawingSupplier(
            colours,
            colours,
            DefaultDrawingSupplier.DEFAULT_STROKE_SEQUENCE,
            DefaultDrawingSupplier.DEFAULT_OUTLINE_STROKE_SEQUENCE,
            DefaultDrawingSupplier.DEFAULT_SHAPE_SEQUENCE));
    return theme;
  }

  /** Side by side in one image. */
  private static void save(Path file, JFreeChart... charts) throws IOException {
    BufferedImage image =
        new BufferedImage(charts.length * WIDTH, HEIGHT, BufferedImage.TYPE_INT_RGB);
    Graphics2D canvas = image.createGraphics();
    for (int i = 0; i < charts.length; i++) {
      charts[i].draw(canvas, new Rectangle2D.Double((double) i * WIDTH, 0, WIDTH, HEIGHT));
    }
    canvas.dispose();
    Files.createDirectories(file.resolveSibling(""));
    ImageIO.write(image, "png", file.toFile());
    System.err.println("Wrote " + file);
  }
}
