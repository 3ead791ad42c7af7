# How the Snakemake workflow catalog shows this workflow. config/README.md describes its settings.
usage:
  mandatory-flags:
    desc: >-
      The rules import the `uncoupled` package. Install it first, with `conda env create -f environment.yml`
      in a clone, and activate that environment.
  software-stack-deployment:
    conda: true
    apptainer: false
    apptainer+conda: false
  report: true
