package io.zeph.party.internal.ledger;

import java.sql.ResultSet;
import java.sql.SQLException;

/** Reads the current row of a query's result. */
public interface RowMapper<T> {
  T read(ResultSet row) throws SQLException;
}
