SET VARIABLE release = '{{ base }}';
SET VARIABLE files = (
    SELECT list(getvariable('release') || column0)
    FROM read_csv(getvariable('release') || 'files/{{ table }}.txt',
        header = false)
);
FROM read_parquet(getvariable('files')) {{ "WHERE total = 9" if has_nine else "LIMIT 5" }};
