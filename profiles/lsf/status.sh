#!/bin/sh
# Tell Snakemake whether job $1 is running, a success or failed.

case $(bjobs -noheader -o stat "$1" 2>&1) in
    DONE*) echo success ;;
    EXIT* | ZOMBI*) echo failed ;;
    # LSF has forgotten the job. Snakemake fails it after all if its output is missing.
    *"Job <$1> is not found"*) echo success ;;
    # This includes a server that does not answer, whose jobs go on.
    *) echo running ;;
esac
