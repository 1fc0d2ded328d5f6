"""Adds the data of the episodes' pages to the staged run. A file whose episodes are as in the last run is copied."""

import shutil

from polars import col

from mota_core.analysis.manifest import file_hash
from mota_core.analysis.outputs import scan_table
from mota_core.jit.fingerprint import digest
from mota_core.pipeline import files
from mota_core.pipeline.job import Job
from mota_core.report.pages.episode_data import with_files, write_episodes


def run(job: Job) -> None:
    stage, memo = job.input(files.SUMMARY).parent, job.outputs_folder / files.WORK / "pages.msgpack"
    (stage / "report" / "data").mkdir(parents=True, exist_ok=True)
    episodes = with_files(scan_table(stage, "episodes").select("episode", "turns").collect())
    keys = {placed.id: key for batch in job.catalog.batches.values() for key, placed in batch.episodes.items()}
    sources = {
        file: digest(job.plan.code["pages"], [keys[episode] for episode in ids])
        for file, ids in episodes.group_by("file").agg("episode").rows()
    }
    names = {file: f"report/data/episodes-{file}.js" for file in sources}
    earlier, copied = files.load_if_usable(memo, dict[str, str]) or {}, []
    for file, name in names.items():
        if (old := job.outputs_folder / name).is_file() and earlier.get(sources[file]) == file_hash(old):
            shutil.copyfile(old, stage / name)
            copied.append(file)
    write_episodes(stage, episodes.filter(~col("file").is_in(copied)))
    files.save(memo, {sources[file]: file_hash(stage / name) for file, name in names.items()})
    files.save(job.outputs[0], None)
