package io.zeph.tests.simulation;

/** What the parties of one run share. */
record Stage(Cast cast, Scheduler scheduler, Oracle oracle, Wire wire, Network network) {}
