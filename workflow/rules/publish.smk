HASHERS = PAGE_THREADS = max(1, MOTA.plan.cpus // 4)
MERGERS = min(4, MOTA.plan.cpus)


rule provenance:
    """Hash the inputs, and note the source and the config."""
    input:
        PLAN_FILE,
    output:
        MOTA.staged(work_files.PROVENANCE),
    log:
        MOTA.work("logs/provenance.log"),
    threads: HASHERS
    resources:
        mem_mb=300,
        slots=HASHERS,
    shell:
        job_command("provenance")


rule tables:
    """Merge the results into tables in a staging folder, and compare them with the last run's."""
    input:
        PLAN_FILE,
        MOTA.work(work_files.CATALOG),
        rules.provenance.output,
        catalog_results,
        results_to_come,
    output:
        MOTA.staged(work_files.SUMMARY),
        [MOTA.staged(f"{table}.parquet") for table in TABLES if table != "conclusions"],
    log:
        MOTA.work("logs/tables.log"),
    threads: MERGERS
    resources:
        mem_mb=1000,
        slots=MERGERS,
    shell:
        job_command("tables")


rule report:
    """Stage the error-analysis tables, the conclusions that moved and the overview."""
    input:
        PLAN_FILE,
        CATALOG_FILE,
        rules.provenance.output,
        rules.tables.output,
    output:
        MOTA.staged("conclusions.parquet"),
    log:
        MOTA.work("logs/report.log"),
    priority: 1
    threads: 1
    resources:
        mem_mb=1000,
        slots=1,
    shell:
        job_command("report")


rule pages:
    """Stage the data of the episodes' pages."""
    input:
        PLAN_FILE,
        CATALOG_FILE,
        rules.tables.output,
    output:
        MOTA.staged(".pages"),
    log:
        MOTA.work("logs/pages.log"),
    threads: PAGE_THREADS
    resources:
        mem_mb=1000,
        slots=PAGE_THREADS,
    shell:
        job_command("pages")


rule figures:
    """Stage the figures."""
    input:
        PLAN_FILE,
        CATALOG_FILE,
        rules.tables.output,
    output:
        MOTA.staged("figures/win_rates.svg"),
    log:
        MOTA.work("logs/figures.log"),
    threads: 1
    resources:
        mem_mb=1000,
        slots=1,
    shell:
        job_command("figures")


checkpoint publish:
    """Move the staged files into the outputs folder, except those whose content is there already."""
    input:
        MOTA.trigger,
        CATALOG_FILE,
        rules.tables.output,
        rules.report.output,
        rules.pages.output,
        rules.figures.output,
    output:
        MOTA.work(work_files.PUBLISHED),
    log:
        MOTA.work("logs/publish.log"),
    localrule: True
    threads: 1
    resources:
        mem_mb=200,
        slots=1,
    shell:
        job_command("publish")


# Snakemake deletes a job's outputs before it starts and after it fails. With `update` it copies them away and back
# instead, which a full disk cuts short. It does neither before a rule without a command, so the tables belong to one.
rule targets:
    """Offer the published tables to the command line and to other rules."""
    input:
        published_record,
    output:
        [
            for_report(MOTA.output(name), "Tables") if name.endswith(".csv") else MOTA.output(name)
            for name in fixed_files()
        ],
    log:
        MOTA.work("logs/targets.log"),
