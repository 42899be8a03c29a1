apiVersion: bellows.dev/v1alpha1
kind: JobGraph
metadata:
  name: one-vertex
spec:
  vertices:
    - name: totals
      parallelism: 1
      steps:
        - read: {path: orders, format: Csv, columns: {cents: Int}}
        - sql: >-
            SELECT customer, sum(cents) AS cents, count(*) AS orders
            FROM (SELECT customer, cents FROM input WHERE cents >= 10000) GROUP BY customer
        - write: {path: out/one-vertex, format: JsonLines}
