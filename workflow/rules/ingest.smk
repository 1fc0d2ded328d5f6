rule ingest:
    """Read one shard of logs into compact episodes."""
    output:
        "ingested/{name}.msgpack",
    log:
        "logs/{name}.ingest.log",
    threads: 1
    resources:
        mem_mb=1000,
        slots=1,
    shell:
        dag.job_command("ingest")


checkpoint catalog:
    """Find the distinct episodes and floors, and divide them into jobs."""
    input:
        expand("ingested/{shard}.msgpack", shard=PLAN.shards),
        # Finding a tower episode's rules takes a replay.
        ancient([f"compiled/{PLAN.kernels}"] if PLAN.projects else []),
    output:
        "catalog/{name}.msgpack",
    log:
        "logs/{name}.catalog.log",
    threads: 1
    resources:
        mem_mb=1000,
        slots=1,
    shell:
        dag.job_command("catalog")
