"""Where a release is published: a folder or a bucket, which keep the same promises."""
