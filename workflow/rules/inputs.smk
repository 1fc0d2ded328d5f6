def current_catalog():
    checkpoints.catalog.get(name=PLAN.run)
    return dag.read_catalog(PLAN.run)


def solve_threads(wildcards):
    return min(4, SLOTS) if dag.read_catalog(PLAN.run).groups[wildcards.name].large else 1


def solved_floors(wildcards):
    return expand("solved/{group}.done", group=dag.read_catalog(PLAN.run).batches[wildcards.name].groups)


def results(wildcards):
    catalog = current_catalog()
    return expand("solved/{group}.done", group=catalog.groups) + expand(
        "judged/{batch}.episodes.parquet", batch=catalog.batches
    )
