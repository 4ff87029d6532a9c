apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: sievesync
spec:
  groups:
    - name: sievesync
      rules:
        - alert: SievesyncLagging
          expr: max by (namespace, sievesync) (flink_taskmanager_job_task_operator_lagMillis{sievesync!=""}) > 60000
          for: 10m
          labels: {severity: warning}
          annotations:
            summary: The job is over a minute behind its source's log. Look for a copy, a slow destination or a busy log reader.
        - alert: SievesyncCheckpointsFailing
          expr: sum by (namespace, sievesync) (increase(flink_jobmanager_job_numberOfFailedCheckpoints{sievesync!=""}[15m])) > 3
          labels: {severity: warning}
          annotations:
            summary: Checkpoints keep failing, and changes are committed only at checkpoints. See the JobManager's log.
        - alert: SievesyncNotCommitting
          expr: sum by (namespace, sievesync) (increase(flink_jobmanager_job_numberOfCompletedCheckpoints{sievesync!=""}[10m])) == 0
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: No checkpoint has completed for 15 minutes. Look for restarts or a lock at the destination.
        - alert: SievesyncRetainingLog
          expr: max by (namespace, sievesync) (flink_taskmanager_job_task_operator_retainedLogBytes{sievesync!=""}) > 10 * 2^30
          for: 10m
          labels: {severity: critical}
          annotations:
            summary: The source keeps over 10 GiB of log for the job. Check the source's free disk space.
        # A job that is down reports no retained log, which is when that grows.
        - alert: SievesyncGone
          expr: |
            count by (namespace, sievesync) (last_over_time(flink_jobmanager_job_numberOfCompletedCheckpoints{sievesync!=""}[1d]))
            unless count by (namespace, sievesync) (flink_jobmanager_job_numberOfCompletedCheckpoints)
          for: 10m
          labels: {severity: critical}
          annotations:
            summary: The job no longer reports. Resume or drop it, since a PostgreSQL source keeps WAL for it.
