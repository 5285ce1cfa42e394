"""Each measure of Curator against its floor, in one run. `make bench` runs them."""
