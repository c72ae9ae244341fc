usage:
  mandatory-flags:
    desc: Install tempner beside Snakemake first, with `make install`. No flag is needed.
    flags: ""
  software-stack-deployment:
    conda: true
    singularity: false
    singularity+conda: false
  report: true
