# When a job fails, keep its earlier `update` outputs, and keep them marked as incomplete.
#
# Left alone, Snakemake copies a backup over them and records the job as finished. The next run then takes the
# old table for the new one, and on a full disk the backup itself may be cut short. Steps replace their
# outputs atomically, so they need no backup.


def keep_earlier_outputs(persistence):
    record_finished, kept = persistence.finished, set()

    def restore_output(path):
        kept.add(path)
        return path.exists()

    async def finished(job):
        outputs = set(map(Path, job.output))
        if outputs & kept:
            kept.difference_update(outputs)  # A retry may succeed.
        else:
            await record_finished(job)

    persistence.backup_output = lambda path: None
    persistence.restore_output = restore_output
    persistence.finished = finished


onstart:
    keep_earlier_outputs(workflow.persistence)
