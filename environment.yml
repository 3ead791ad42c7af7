# The pins are in requirements.txt. Snakemake is not on conda-forge, so pip installs them all.
name: uncoupled
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pip
  - pip:
      - --requirement requirements.txt
      - --editable .
