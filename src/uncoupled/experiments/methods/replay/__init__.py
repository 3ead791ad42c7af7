"""The computation behind the paper's printed Table 1, faults included. It is for no other use."""
