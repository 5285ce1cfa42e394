"""What every store promises. A backend runs all of it by joining `BACKENDS` in conftest.py."""
