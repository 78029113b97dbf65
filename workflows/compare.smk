# measure -> tabulate -> draw for the comparison. boostlab.compare.study.plan names the files.

from boostlab.compare.study.plan import ComparePlan

with session.plain_errors():
    COMPARE = ComparePlan(SETTINGS, OUT)

PLAN.files += COMPARE.files


for title, (step, job) in COMPARE.jobs.items():

    rule:
        name:
            title
        input:
            job.inputs,
        output:
            job.outputs,
        log:
            f"trials/logs/{title}.log",
        priority: 0
        conda:
            ENVIRONMENT
        threads: 1
        resources:
            mem_mb=2000,
            runtime=30,
        params:
            run=f"{RUN} boostlab.compare.study.{step}",
            request=lambda wildcards, job=job: job.request,
        shell:
            "{params.run} {params.request:q} 2> {log:q}"


REPORT = COMPARE.report(PLAN)


rule compare:
    input:
        lambda wildcards: COMPARE.before_report(PLAN, workflow.dag_settings.targets),
    output:
        REPORT.outputs,
    log:
        "trials/logs/compare.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=2000,
        runtime=10,
    params:
        run=RUN,
        request=lambda wildcards: REPORT.request,
    shell:
        "{params.run} gather {params.request:q} 2> {log:q}"
