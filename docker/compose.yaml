# Spark, Dask and S3 on one machine, for trying the cluster set-up. No port is published.
#
#   docker compose -f docker/compose.yaml run --rm demo
#   docker compose -f docker/compose.yaml run --rm test
name: metaphor

x-storage: &storage
  AWS_ENDPOINT_URL: http://s3:8333
  AWS_ACCESS_KEY_ID: local
  AWS_SECRET_ACCESS_KEY: only-inside-this-network
  AWS_DEFAULT_REGION: us-east-1
  AWS_EC2_METADATA_DISABLED: "true"

x-image: &image
  build: { context: .., dockerfile: docker/Dockerfile }
  init: true

services:
  s3:
    <<: *image
    command: [start, s3]
    environment: { <<: *storage, LISTEN: 0.0.0.0, DATA: /data/s3 }
    volumes: [s3:/data]
    healthcheck:
      test: [CMD, python, /opt/metaphor/docker/make_bucket.py, runs]
      interval: 3s
      timeout: 30s
      retries: 20

  spark:
    <<: *image
    command: [start, spark-master]
    hostname: spark
    environment: { LISTEN: spark }

  spark-worker:
    <<: *image
    command: [bash, -c, "LISTEN=$$(hostname -i) exec start spark-worker spark://spark:7077"]
    environment: *storage
    depends_on: [spark]
    scale: 2

  dask:
    <<: *image
    command: [start, dask-scheduler]
    hostname: dask
    environment: { LISTEN: dask }

  dask-worker:
    <<: *image
    command: [bash, -c, "LISTEN=$$(hostname -i) exec start dask-worker tcp://dask:8786"]
    depends_on: [dask]
    scale: 2

  demo:
    <<: *image
    command:
      - bash
      - -c
      - >-
        spark-submit --master spark://spark:7077 --conf spark.driver.host=$$(hostname -i)
        /opt/metaphor/jobs/demo.py --out s3://runs/demo --set dask.scheduler=tcp://dask:8786
    environment: *storage
    depends_on:
      s3: { condition: service_healthy }
      spark-worker: { condition: service_started }
      dask-worker: { condition: service_started }
    profiles: [jobs]

  test:  # The tests start daemons of their own.
    <<: *image
    command: [pytest]
    working_dir: /opt/metaphor
    profiles: [jobs]

volumes:
  s3:
