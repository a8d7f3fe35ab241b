"""ClassEval's tests: one unittest class at a time."""

import unittest
import unittest.mock  # noqa: F401 (many of the tests import it, and it is slow to load)


class FirstFailure(unittest.TestResult):
    raised = None

    def addError(self, test, raised):
        self.raised = self.raised or raised[1]
        self.stop()

    addFailure = addError

    def addSubTest(self, test, subtest, raised):
        if raised:
            self.addError(test, raised)


def check(test_class):
    """Raises what the first failing test raised."""
    result = FirstFailure()
    unittest.TestLoader().loadTestsFromTestCase(test_class).run(result)
    if result.raised:
        raise result.raised
    assert result.testsRun > 0, "no test ran"
