"""The config, turned into typed settings.

Start with `load.load_settings`, which calls the other modules:

- `model` lists every key with its type, and `values` defines those types.
- `checks` refuses keys that contradict each other.
- `dataset_files` finds the files of the user's datasets.
- `consistency` tells which keys have no effect, and where a run departs from the paper.
"""
