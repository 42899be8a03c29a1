# Counts clicks by section, which a batch table supplies. Bad and late clicks are sent aside, and printed too:
#   ./bellows run examples/clicks.yaml --for 30s
apiVersion: bellows.dev/v1alpha1
kind: JobGraph
metadata:
  name: clicks
spec:
  vertices:
    - name: pages
      steps:
        - generate:
            count: 2
            fields: {page: "['/guide', '/cart'][i]", section: "['docs', 'shop'][i]"}
    - name: clicks
      maxParallelism: 1
      steps:
        - generate:
            rate: 20
            fields:
              page: "['/guide', '/cart'][i % 2]"
              # One click in 25 has no number for its stay, and one in 50 is an hour old.
              stay: "i % 25 == 24 ? 'unknown' : '3'"
              at: "timestamp('2026-01-01T12:00:00Z') + duration(i % 50 == 40 ? '-1h' : string(i * 50) + 'ms')"
        - name: parse
          set: {stay: int(r.stay)}
    - name: enrich
      maxParallelism: 2
      steps:
        - join: {left: clicks}
    - name: count
      maxParallelism: 2
      steps:
        - aggregate:
            fields: {clicks: count(), seconds: sum(r.stay)}
            window: {size: 5s, timeField: at}
        - write: {path: "-"}
    - name: aside
      maxParallelism: 1
      steps:
        - write: {path: "-"}
  edges:
    - {from: pages, to: enrich, key: [page]}
    - {from: clicks, to: enrich, key: [page]}
    - {from: enrich, to: count, key: [section]}
    - {from: clicks, to: aside, output: Errors}
    - {from: count, to: aside, output: Late}
