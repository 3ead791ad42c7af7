"""A linear fit can be saved as a JSON file that scores new items, and holds nobody's answers.

contents    what a saved model is: the features' encoders, and a `Predictor`
format_1    which field of the file holds what, as docs/saved-models.md describes
document    checked reading and readable writing of JSON
storage     the file itself
reasons     the features that move each item most
model       `SavedModel` and `load_model`, which Python users call
"""

FORMAT_NAME = "uncoupled linear model"
"""The first field of every saved model, by which such a file is recognised."""
