"""Record a few runs of bakery.py and serve the Dagster web UI, with no daemon to start more."""

import os

import seedkit

os.environ.update(DAGSTER_HOME=str(seedkit.DATA / "instance"), DAGSTER_DISABLE_TELEMETRY="1")


def seed():
    from bakery import defs
    from dagster import DagsterInstance

    seedkit.write("instance/dagster.yaml", "telemetry:\n  enabled: false\nnux:\n  enabled: false\n")
    with DagsterInstance.get() as instance:

        def execute(job, **options):
            defs.get_job_def(job).execute_in_process(
                instance=instance, raise_on_error=False, **options
            )

        execute("sales_report")
        execute("stock_count", partition_key="north")
        execute("bake_bread")
        execute("bake_bread", run_config={"ops": {"bake": {"config": {"degrees": 400}}}})


def serve():
    seedkit.run("dagster-webserver", "-m", "bakery", "-h", "127.0.0.1", "-p", seedkit.PORT)


seedkit.main(seed, serve)
