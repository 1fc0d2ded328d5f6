rule tables:
    """Merge the results into tables in a staging folder, and compare them with the last run's."""
    input:
        PLAN_FILE,
        RUN.work(work_files.CATALOG),
        results,
        results_to_come,
    output:
        RUN.staged(work_files.SUMMARY),
        [RUN.staged(f"{table}.parquet") for table in TABLES],
    log:
        RUN.work("logs/tables.log"),
    threads: min(2, RUN.plan.cpus)
    resources:
        mem_mb=1000,
        slots=min(2, RUN.plan.cpus),
    shell:
        job_command("tables")


rule report:
    """Stage the error-analysis tables, the figures and the pages."""
    input:
        PLAN_FILE,
        CATALOG_FILE,
        rules.tables.output,
    output:
        [RUN.staged(name) for name in fixed_files() if "/" in name],
    log:
        RUN.work("logs/report.log"),
    threads: min(2, RUN.plan.cpus)
    resources:
        mem_mb=1000,
        slots=min(2, RUN.plan.cpus),
    shell:
        job_command("report")


rule publish:
    """Move the staged files into the outputs folder. `update` keeps Snakemake from deleting the old ones first."""
    input:
        RUN.trigger,
        CATALOG_FILE,
        rules.tables.output,
        rules.report.output,
    output:
        RUN.work(work_files.PUBLISHED),
        [
            update(for_report(RUN.output(name), "Tables") if name.endswith(".csv") else RUN.output(name))
            for name in fixed_files()
        ],
    log:
        RUN.work("logs/publish.log"),
    localrule: True
    threads: 1
    resources:
        mem_mb=200,
        slots=1,
    shell:
        job_command("publish")
