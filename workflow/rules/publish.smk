

rule tables:
    """Merge the results into tables, and compare them with the last run's."""
    input:
        results,
        f"compiled/{PLAN.kernels}",
    output:
        "staged/{name}/summary.msgpack",
    log:
        "logs/{name}.tables.log",
    threads: min(2, SLOTS)
    resources:
        mem_mb=1000,
        slots=min(2, SLOTS),
    shell:
        dag.job_command("tables")


rule report:
    """Write the error-analysis tables, the figures and the pages."""
    input:
        "staged/{name}/summary.msgpack",
    output:
        "reported/{name}",
    log:
        "logs/{name}.report.log",
    threads: min(2, SLOTS)
    resources:
        mem_mb=1000,
        slots=min(2, SLOTS),
    shell:
        dag.job_command("report")


# Snakemake deletes a job's old outputs before it runs, so the tables that users read are no rule's output.
rule publish:
    """Swap the staged files into the outputs folder."""
    input:
        "staged/{name}/summary.msgpack",
        "reported/{name}",
    output:
        "published/{name}.msgpack",
    log:
        "logs/{name}.publish.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=200,
        slots=1,
    shell:
        dag.job_command("publish")
