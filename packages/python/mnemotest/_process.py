"""Which part this process plays. A test file is imported both by pytest and by the drivers of its suites."""

runs_the_plugin = False
serves_a_suite = False
