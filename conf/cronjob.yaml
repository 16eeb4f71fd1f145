# Update a run in S3 every night, in one pod. Build the image from docker/Dockerfile, push it to
# your own registry, and put its name and tag in `image`.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: metaphor-news
spec:
  schedule: "17 2 * * *"
  concurrencyPolicy: Forbid  # Two at once would be safe, but would do the same work.
  startingDeadlineSeconds: 3600
  jobTemplate:
    spec:
      # A pod that hangs, or never starts, ends before the next night. Finished work is kept.
      activeDeadlineSeconds: 79200
      backoffLimit: 3
      podFailurePolicy:
        rules:
          # Status 2 is a mistake in the input or the settings, which no retry mends.
          - action: FailJob
            onExitCodes: { containerName: metaphor, operator: In, values: [2] }
      template:
        spec:
          restartPolicy: Never
          securityContext: { runAsNonRoot: true }
          containers:
            - name: metaphor
              image: registry.invalid/metaphor:0.3.0  # A bare name would come from a public hub.
              command: [metaphor, run, "s3://corpora/news", --lang, en, --out, "s3://runs/news"]
              envFrom:
                - secretRef: { name: s3-keys }  # AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, ...
              resources:
                requests: { cpu: "2", memory: 4Gi }
                limits: { memory: 6Gi }
