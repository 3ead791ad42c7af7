"""The third stage of a fit: from the consensus to the target's units.

calibration   z ↦ c, the consensus as a normal score
validity      c ↦ t, the truth as a normal score
population    t ↦ y, through the marginal's `quantiles`
sampling      whether the known items are a random sample
known         what known values say of the validity, and of the marginal
update        what they say of the other items
with_known    those three steps in turn
stage         the whole stage, which gives a `result`
"""
