# Deploys the build flow to a work pool whose workers have oddsbase installed.
# Run `prefect deploy --all` in this folder. See "A work pool" in docs/operating.md.
name: oddsbase

# Nothing is built or pushed, and nothing is pulled but the working folder.
pull:
  - prefect.deployments.steps.set_working_directory:
      directory: /srv/oddsbase

deployments:
  - name: nightly
    entrypoint: oddsbase_flows.build.build
    parameters:
      data: data
      verify: true
    schedules:
      - cron: "0 3 * * *"
        timezone: UTC
    concurrency_limit: 1
    work_pool:
      name: oddsbase
