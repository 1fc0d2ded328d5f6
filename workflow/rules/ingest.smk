rule ingest:
    """Read one shard of logs into compact episodes."""
    input:
        PLAN_FILE,
    output:
        SHARD_FILE,
    log:
        MOTA.work("logs/ingest/{shard}.log"),
    threads: 1
    resources:
        mem_mb=1000,
        slots=1,
    shell:
        job_command("ingest")


checkpoint catalog:
    """Find the distinct episodes and floors, and divide them into jobs."""
    input:
        PLAN_FILE if MOTA.catalog_was_current else MOTA.trigger,
        expand(SHARD_FILE, shard=MOTA.plan.shards),
    output:
        MOTA.work(work_files.CATALOG),
    log:
        MOTA.work("logs/catalog.log"),
    threads: 1
    resources:
        mem_mb=1000,
        slots=1,
    shell:
        job_command("catalog")
