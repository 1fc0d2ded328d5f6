rule ingest:
    """Read one shard of logs into compact episodes."""
    input:
        PLAN_FILE,
    output:
        SHARD_FILE,
    log:
        RUN.work("logs/ingest/{shard}.log"),
    threads: 1
    resources:
        mem_mb=1000,
        slots=1,
    shell:
        job_command("ingest")


checkpoint catalog:
    """Find the distinct episodes and floors, and divide them into jobs."""
    input:
        PLAN_FILE if RUN.catalog_was_current else RUN.trigger,
        expand(SHARD_FILE, shard=RUN.plan.shards),
    output:
        RUN.work(work_files.CATALOG),
    log:
        RUN.work("logs/catalog.log"),
    threads: 1
    resources:
        mem_mb=1000,
        slots=1,
    shell:
        job_command("catalog")
