package io.zeph.tests.browser;

import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.extension.ExtendWith;

/** Both pages in a real browser. Nesting lets them share one deployment, which ends with them. */
@ExtendWith(OnDemo.Start.class)
class PagesTest {
  @Nested
  class Console extends ConsoleCases {}

  @Nested
  class Privacy extends PrivacyCases {}

  @Nested
  class SignIn extends SignInCases {}

  @Nested
  class Proved extends ProvedCases {}
}
