"""The parts of `CalibratedRanking`."""
