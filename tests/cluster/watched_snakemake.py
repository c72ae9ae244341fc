"""Snakemake, saying which scheduler chose its jobs: it can fall back to greedy without a word."""

from snakemake.cli import main
from snakemake.scheduling import greedy, milp


def watch(scheduler, name):
    select = scheduler.select_jobs

    def watched(self, jobs, *rest):
        chosen = select(self, jobs, *rest)
        if chosen:
            print(f"{name} chose {len(chosen)} of {len(jobs)} jobs", flush=True)
        return chosen

    scheduler.select_jobs = watched


if __name__ == "__main__":
    watch(milp.Scheduler, "ILP")
    watch(greedy.Scheduler, "greedy")
    main()
