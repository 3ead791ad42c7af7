#!/bin/sh
# Tell Snakemake whether job $1 is running, a success or failed.

case $(qstat "$1" 2>&1) in
    # The job has left the queue. Snakemake fails it after all if its output is missing.
    *"Job has finished"* | *"Unknown Job Id"*) echo success ;;
    # PBS holds a job that has failed to start 21 times, and would hold it for ever.
    *" H "*)
        qstat -f "$1" | grep "comment = " >&2
        qdel "$1" >&2
        echo failed
        ;;
    # This includes a server that does not answer, whose jobs go on.
    *) echo running ;;
esac
