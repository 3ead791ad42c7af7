"""The computation behind the paper's printed Table 1, faults included. It is for no other use.

`switches` lists the ways in which that computation differs from the paper's description, and `run`
fits the four methods under any setting of them. docs/replay.md explains the results.
"""
