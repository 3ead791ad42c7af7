#!/bin/sh
# Tell Snakemake whether job $1 is running, a success or failed.

case $(qstat -j "$1" 2>&1) in
    # The job has left the queue. Snakemake fails it after all if its output is missing.
    *"jobs do not exist"*) echo success ;;
    # The state Eqw: the job could not start, and would stay in the queue for ever.
    *"error reason"*)
        qstat -j "$1" | grep "error reason" >&2
        qdel "$1" >&2
        echo failed
        ;;
    # This includes a server that does not answer, whose jobs go on.
    *) echo running ;;
esac
