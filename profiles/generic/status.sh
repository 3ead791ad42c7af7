#!/bin/sh
# Tell Snakemake whether job $1 is running, a success or failed. Written for Slurm.

case $(squeue --noheader --states all --format %T --jobs "${1%%;*}" 2>&1) in
    COMPLETED) echo success ;;
    BOOT_FAIL | CANCELLED | DEADLINE | FAILED | NODE_FAIL | OUT_OF_MEMORY | PREEMPTED | TIMEOUT) echo failed ;;
    # Slurm has forgotten the job. Snakemake fails it after all if its output is missing.
    "" | *"Invalid job id"*) echo success ;;
    # This includes a controller that does not answer, whose jobs go on.
    *) echo running ;;
esac
