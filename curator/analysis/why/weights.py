"""How much each kind of finding weighs, if it is rare. docs/why.md has the same table."""

WEIGHTS = {
    "test": 1.6,
    "failed": 1.5,
    # A job around a step may have failed because of another of its steps.
    "failed job": 0.8,
    "unfinished": 1.5,
    "running": 0.5,
    "error": 1.3,
    "stale": 1.25,
    "outdated": 1.2,
    "replaced since": 0.8,
    "changed": 1.15,
    "changed host": 0.7,
    # No step's code names the variable, though a library may read it.
    "unnamed variable": 0.3,
    "warning": 1.0,
    "new": 1.0,
    "number": 1.0,
    "logged number": 0.9,
    "short": 1.0,
    # A step that wrote nothing ranks below what is wrong with its input or its code.
    "idle": 0.7,
    "retried": 0.9,
    "slow": 0.9,
}
# The factors on a sibling's weight if its output is missing, and if it may be another item's.
MISSED_SIBLING, OTHER_SIBLING = 0.95, 0.45
# The factor on the score of a finding that an earlier one explains.
EFFECT = 0.55

SEVERE_KINDS = ("failed", "error", "test")
# The summary of these is a line that the step logged.
LINE_KINDS = ("warning", "error")
# These quote the line that they cite.
QUOTING_KINDS = (*LINE_KINDS, "new", "short", "number")
# Only a comparison shows these, so they are not reported where they are common.
SILENT_KINDS = ("changed", "number", "stale", "new", "short", "slow")
