package io.zeph.tests.browser;

import org.junit.jupiter.api.ClassOrderer;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.TestClassOrder;
import org.junit.jupiter.api.extension.ExtendWith;

/** Both pages in a real browser. Nesting lets them share one deployment, which ends with them. */
@ExtendWith(OnDemo.Start.class)
@TestClassOrder(ClassOrderer.OrderAnnotation.class)
class PagesTest {
  @Nested
  class Console extends ConsoleCases {}

  @Nested
  class Privacy extends PrivacyCases {}

  @Nested
  class SignIn extends SignInCases {}

  /** Last, since its schema would change the query that the console drafts first. */
  @Nested
  @Order(Integer.MAX_VALUE)
  class Proved extends ProvedCases {}
}
