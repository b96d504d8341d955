"""Record a few runs of bakery.py and serve the Dagster web UI, with no daemon to start more."""

import os
from pathlib import Path

home = Path("instance").resolve()
home.mkdir()
(home / "dagster.yaml").write_text("telemetry:\n  enabled: false\nnux:\n  enabled: false\n")
os.environ.update(DAGSTER_HOME=str(home), DAGSTER_DISABLE_TELEMETRY="1")

from bakery import defs  # noqa: E402
from dagster import DagsterInstance  # noqa: E402

with DagsterInstance.get() as instance:

    def execute(job, **options):
        defs.get_job_def(job).execute_in_process(instance=instance, raise_on_error=False, **options)

    execute("sales_report")
    execute("stock_count", partition_key="north")
    execute("bake_bread")
    execute("bake_bread", run_config={"ops": {"bake": {"config": {"degrees": 400}}}})

Path(".seeded").touch()
os.execvp(
    "dagster-webserver",
    ["dagster-webserver", "-m", "bakery", "-h", "127.0.0.1", "-p", os.environ["APP_PORT"]],
)
