include: "workflow/rules/setup.smk"
include: "workflow/rules/ingest.smk"
include: "workflow/rules/value.smk"
include: "workflow/rules/publish.smk"


# A workflow that includes this one keeps the name `all` for a rule of its own.
rule:
    name:
        "mota_all" if IS_INCLUDED else "all"
    default_target: True
    input:
        rules.publish.output,
        rules.targets.output,
        [for_report(path, "Figures") for path in MOTA.figures()],
