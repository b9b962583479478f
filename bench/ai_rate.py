"""A sync's rate against a model that answers in one second, as a share of the ideal."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from pipeline_studio.services.admin.sample_jobs import sample_jobs
from pipeline_studio.store.tables import now
from tests.support.openrouter import KEY, OpenRouter, ai
from tests.support.studio import Studio, branches

CONCURRENCY = 256
JOBS = 30 * CONCURRENCY


def main():
    samples = list(sample_jobs(now()))
    jobs = [samples[n % len(samples)] | {"id": n} for n in range(JOBS)]
    jobs = [job | {"description": job["description"] * 18} for job in jobs]  # as long as real postings
    with tempfile.TemporaryDirectory() as folder, OpenRouter().running() as server:
        server.seconds = 1
        os.environ.update(
            PIPELINE_STUDIO_HOME=f"{folder}/home",
            PIPELINE_STUDIO_AI_CONCURRENCY=str(CONCURRENCY),
            OPENROUTER_BASE_URL=server.url,
            OPENROUTER_API_KEY=KEY,
        )
        Studio(Path(folder)).set_up(jobs, branches([], [ai()]))
        started = time.perf_counter()
        subprocess.run([sys.executable, "-m", "pipeline_studio", "sync", "site"], check=True)
        rate = JOBS / (time.perf_counter() - started)
    print(f"{rate:.0f} jobs/s, start-up included: {rate / CONCURRENCY:.0%} of the ideal")


if __name__ == "__main__":
    main()
