rule compile:
    """Compile the kernels once, so that parallel jobs do not each do so."""
    output:
        "compiled/{name}",
    log:
        "logs/{name}.compile.log",
    priority: 1
    threads: 1
    resources:
        mem_mb=1000,
        slots=1,
    shell:
        dag.job_command("compile")


rule solve:
    """Solve a group of distinct floors."""
    input:
        ancient(f"compiled/{PLAN.kernels}"),
    output:
        "solved/{name}.done",
    log:
        "logs/{name}.solve.log",
    threads: solve_threads
    resources:
        mem_mb=1000,
        slots=solve_threads,
    shell:
        dag.job_command("solve")


rule judge:
    """Replay a batch of episodes, and value every turn and option."""
    input:
        solved_floors,
    output:
        multiext("judged/{name}", ".episodes.parquet", ".decisions.parquet", ".options.parquet", ".problems.parquet"),
    log:
        "logs/{name}.judge.log",
    threads: 1
    resources:
        mem_mb=1000,
        slots=1,
    shell:
        dag.job_command("judge")
