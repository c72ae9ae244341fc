"""Running a study on real machines: job sizes, cluster settings, locks and clean-up."""
