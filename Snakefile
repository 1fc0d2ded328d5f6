include: "workflow/rules/setup.smk"
include: "workflow/rules/inputs.smk"
include: "workflow/rules/ingest.smk"
include: "workflow/rules/value.smk"
include: "workflow/rules/publish.smk"


rule all:
    default_target: True
    input:
        f"published/{PLAN.run}.msgpack",
