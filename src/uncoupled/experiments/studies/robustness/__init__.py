"""CR off the benchmark's protocol: is it right on awkward surveys, or does it at least say that it is not?"""
