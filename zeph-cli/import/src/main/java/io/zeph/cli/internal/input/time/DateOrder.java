package io.zeph.cli.internal.input.time;

/** Which comes first in a date such as 4/12/2016. */
enum DateOrder {
  DAY_FIRST("day-first"),
  MONTH_FIRST("month-first");

  private final String spelling;

  DateOrder(String spelling) {
    this.spelling = spelling;
  }

  @Override
  public String toString() {
    return spelling;
  }
}
