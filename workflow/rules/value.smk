rule compile:
    """Compile the kernels that the cache does not have."""
    input:
        PLAN_FILE,
    output:
        MOTA.compiled,
    log:
        MOTA.work("logs/compile.log"),
    priority: 1
    threads: COMPILERS
    resources:
        mem_mb=300 * COMPILERS,
        # The short jobs that read the logs may run beside it.
        slots=max(1, COMPILERS // 3),
    shell:
        job_command("compile")


rule solve:
    """Solve a group of distinct floors."""
    input:
        PLAN_FILE,
        CATALOG_FILE,
        ancient(MOTA.compiled),
    output:
        GROUP_FILE,
    log:
        MOTA.work("logs/solve/{floors}.log"),
    priority: 1
    threads: solve_threads
    resources:
        mem_mb=MOTA.search_memory,
        slots=solve_threads,
    shell:
        job_command("solve")


rule describe:
    """Find the routes, traps and winning sets of a group of solved floors."""
    input:
        PLAN_FILE,
        CATALOG_FILE,
        GROUP_FILE,
    output:
        DESCRIBED_FILE,
    log:
        MOTA.work("logs/describe/{floors}.log"),
    threads: solve_threads
    resources:
        mem_mb=MOTA.search_memory,
        slots=solve_threads,
    shell:
        job_command("describe")


rule judge:
    """Replay a batch of episodes, and value every turn and option."""
    input:
        PLAN_FILE,
        CATALOG_FILE,
        batch_inputs,
    output:
        judged_files("{batch}"),
    log:
        MOTA.work("logs/judge/{batch}.log"),
    threads: 1
    resources:
        mem_mb=MOTA.search_memory,
        slots=1,
    shell:
        job_command("judge")
