"""Make a bucket and write to it, which shows that the S3 server is ready: make_bucket.py NAME"""

import sys

import s3fs

storage, bucket = s3fs.S3FileSystem(), sys.argv[1]
storage.makedirs(bucket, exist_ok=True)
storage.pipe_file(f"{bucket}/.ready", b"ready" * 1000)
