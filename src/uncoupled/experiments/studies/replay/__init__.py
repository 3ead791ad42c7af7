"""The printed Table 1, computed as its authors computed it."""
