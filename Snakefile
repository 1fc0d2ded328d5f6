include: "workflow/rules/setup.smk"
include: "workflow/rules/ingest.smk"
include: "workflow/rules/value.smk"
include: "workflow/rules/publish.smk"


rule all:
    input:
        f"published/{PLAN.run}.msgpack",
    default_target: True
